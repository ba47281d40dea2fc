#include "pipelines/directions/find.h"

#include "base/interrupt.h"
#include "media/npz_writer.h"
#include "models/make_generator.h"
#include "models/w_moments.h"
#include "pipelines/directions/components.h"

namespace gan::directions {
namespace {

/// PCA is GANSpace's method, after Harkonen et al. (2020). SeFa samples w only to say how far it usually varies.
int64_t samples_of(const Job& job) { return job.samples.value_or(job.method == Method::kPca ? 300'000 : 10'000); }

}  // namespace

Directions find(const Job& job, const weights::GeneratorModel& model, const runtime::Target& target,
                const jobs::Observer& observer) {
  const auto generator = models::make_generator(model, {target.device, target.dtype});
  const models::Moments moments =
      models::w_moments(*generator, target.device, job.label, samples_of(job), /*seed=*/0, [&](int64_t done) {
        check_not_interrupted();
        observer.advanced(done, samples_of(job), "samples of w");
      });
  const at::Tensor covariance = moments.covariance(1);
  const at::Tensor vectors =
      leading_eigenvectors(job.method == Method::kPca ? covariance : style_gram_matrix(model), job.components);
  const at::Tensor variances = vectors.mm(covariance).mul(vectors).sum(1).clamp_min(0);
  return {vectors.to(at::kFloat), variances.sqrt().to(at::kFloat), moments.mean().to(at::kFloat),
          variances.div(covariance.trace()).to(at::kFloat)};
}

jobs::Provenance provenance_of(const Job& job, const weights::GeneratorModel& model) {
  jobs::Provenance record = jobs::provenance_of(model);
  record.update({{"command", "directions"},
                 {"method", job.method == Method::kPca ? "pca" : "sefa"},
                 {"components", job.components},
                 {"samples", samples_of(job)}});
  return record;
}

// For directions in W, GANSpace's `act_` arrays are the same, and its tools read both.
std::string encode(const Directions& found, std::string_view provenance) {
  std::vector<media::NpzArray> arrays;
  const auto add = [&](const std::string& name, const at::Tensor& tensor) {
    arrays.push_back({name, media::NpyType::kFloats, tensor.sizes().vec(), tensor.const_data_ptr()});
  };
  for (const std::string prefix : {"lat_", "act_"}) {
    add(prefix + "comp", found.vectors.unsqueeze(1));
    add(prefix + "stdev", found.deviations);
    add(prefix + "mean", found.mean.unsqueeze(0));
  }
  add("var_ratio", found.shares);
  return media::encode_npz(arrays, provenance);
}

}  // namespace gan::directions
