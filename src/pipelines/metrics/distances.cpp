#include "pipelines/metrics/distances.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linalg_eigvalsh.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include "base/interrupt.h"
#include "base/numpy_random.h"

namespace gan::metrics {
namespace {

/// [rows, columns], each at least 0.
at::Tensor squared_distances(const at::Tensor& rows, const at::Tensor& columns) {
  check_not_interrupted();
  return columns.square()
      .sum(1)
      .addmm(rows, columns.t(), 1, -2)
      .add_(rows.square().sum(1, /*keepdim=*/true))
      .clamp_min_(0);
}

}  // namespace

FrechetDistance::FrechetDistance(Gaussian real) : real_(std::move(real)) {
  const auto [variances, axes] = at::linalg_eigh(real_.covariance);
  root_ = axes.mul(variances.clamp_min(0).sqrt());
}

double FrechetDistance::to(const Gaussian& generated) const {
  // This symmetric matrix has the eigenvalues of the covariances' product.
  const at::Tensor roots = at::linalg_eigvalsh(root_.t().mm(generated.covariance).mm(root_)).clamp_min(0).sqrt();
  const at::Tensor traces = real_.covariance.trace().add(generated.covariance.trace());
  return real_.mean.sub(generated.mean).square().sum().add(traces).sub(roots.sum(), 2).item<double>();
}

double kernel_distance(const at::Tensor& real, const at::Tensor& generated, const KidOptions& options,
                       at::Device device) {
  const int64_t size = std::min({real.size(0), generated.size(0), options.subset});
  NumpyRandom random(options.seed);
  const auto subset_of = [&](const at::Tensor& rows) {
    return rows.index_select(0, at::tensor(random.permutation(rows.size(0))).slice(0, 0, size))
        .to(device)
        .to(at::kDouble);
  };
  const auto kernel = [](const at::Tensor& a, const at::Tensor& b) {
    const at::Tensor base = a.mm(b.t()).div_(a.size(1)).add_(1);
    return base.square().mul_(base);
  };
  const auto m = static_cast<double>(size);
  double total = 0;
  for (int round = 0; round < options.rounds; ++round) {
    check_not_interrupted();
    const at::Tensor y = subset_of(generated);
    const at::Tensor x = subset_of(real);
    const at::Tensor within = kernel(x, x).add_(kernel(y, y));
    total += within.sum().sub(within.trace()).div(m * (m - 1)).sub(kernel(x, y).mean(), 2).item<double>();
  }
  return total / options.rounds;
}

int64_t count_on_manifold(const at::Tensor& set, const at::Tensor& probes, at::Device device, int64_t block) {
  constexpr int64_t kNearest = 4;  // a row itself, and three neighbours
  // Distances are small differences of large sums, which lose less in float32 when they are taken about the centre.
  const at::Tensor centre = set.mean(0).to(device);
  const auto placed = [&](const at::Tensor& rows) { return rows.to(device).sub(centre); };
  const std::vector<at::Tensor> blocks = set.split(block);
  const at::Tensor inside = centre.new_zeros({probes.size(0)}, at::kBool);
  for (const at::Tensor& some : blocks) {
    const at::Tensor rows = placed(some);
    const auto nearest_of = [](const at::Tensor& distances) {
      return std::get<0>(distances.topk(std::min(int64_t{kNearest}, distances.size(1)), 1, /*largest=*/false));
    };
    std::vector<at::Tensor> nearest;
    nearest.reserve(blocks.size());
    for (const at::Tensor& others : blocks) nearest.push_back(nearest_of(squared_distances(rows, placed(others))));
    const at::Tensor radii = nearest_of(at::cat(nearest, 1)).slice(1, -1);
    for (int64_t first = 0; first < probes.size(0); first += block) {
      const at::Tensor distances = squared_distances(rows, placed(probes.slice(0, first, first + block)));
      inside.slice(0, first, first + block).logical_or_(distances.le(radii).any(0));
    }
  }
  return inside.sum().item<int64_t>();
}

std::pair<double, double> inception_score(const at::Tensor& logits) {
  constexpr int64_t kParts = 10;
  const int64_t count = logits.size(0);
  std::vector<at::Tensor> scores;
  for (int64_t part = 0; part < kParts; ++part) {
    const at::Tensor p = logits.slice(0, part * count / kParts, (part + 1) * count / kParts).to(at::kDouble).softmax(1);
    scores.push_back(p.xlogy(p).sub_(p.xlogy(p.mean(0))).sum(1).mean().exp());
  }
  const at::Tensor all = at::stack(scores);
  return {all.mean().item<double>(), all.std(/*unbiased=*/false).item<double>()};
}

double trimmed_mean(const at::Tensor& values) {
  const at::Tensor sorted = std::get<0>(values.to(at::kDouble).sort());
  const int64_t outliers = (sorted.size(0) - 1) / 100;
  return sorted.slice(0, outliers, sorted.size(0) - outliers).mean().item<double>();
}

}  // namespace gan::metrics
