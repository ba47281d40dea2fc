// The metrics that compare features, which are float32 [N,D] on the CPU. Their large products run on `device`.
#pragma once

#include <ATen/core/Tensor.h>

namespace gan::metrics {

/// float64 on the CPU.
struct Gaussian {
  at::Tensor mean, covariance;
};

/// FID, after Heusel et al. (2017), from one set to any number of others.
class FrechetDistance {
 public:
  explicit FrechetDistance(Gaussian real);

  double to(const Gaussian& generated) const;

 private:
  Gaussian real_;
  at::Tensor root_;  ///< the covariance is this times its transpose
};

struct KidOptions {
  uint32_t seed = 0;
  int rounds = 100;
  int64_t subset = 1000;
};

/// KID, after Binkowski et al. (2018): the mean over random subsets, drawn as NumPy would.
double kernel_distance(const at::Tensor& real, const at::Tensor& generated, const KidOptions& options,
                       at::Device device);

/// How many of `probes` lie on the manifold of `set`: as near to one of its rows as that row's third neighbour is.
/// After Kynkaanniemi et al. (2019), precision has the generated features as probes, and recall the real ones.
int64_t count_on_manifold(const at::Tensor& set, const at::Tensor& probes, at::Device device, int64_t block = 8192);

/// The Inception score, after Salimans et al. (2016), of logits: its mean and its deviation over ten parts.
std::pair<double, double> inception_score(const at::Tensor& logits);

/// The mean of the values from the 1st percentile to the 99th.
double trimmed_mean(const at::Tensor& values);

}  // namespace gan::metrics
