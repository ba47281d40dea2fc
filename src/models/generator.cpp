#include "models/generator.h"

#include <ATen/ops/eye.h>

#include <limits>

#include "models/forward_hook.h"

namespace gan::models {
namespace {

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

/// The largest factor by which a float16 map may be scaled before its rounding error shows. Below 2^-14, float16 rounds
/// to within 2^-25. Magnified 4096 times, that is still less than its rounding at 1.
constexpr double kLargestFloat16Scale = 4096;

}  // namespace

Generator::Generator(GeneratorInfo info, std::shared_ptr<Mapping> mapping, at::ScalarType dtype)
    : info_(std::move(info)), mapping_(register_module("mapping", std::move(mapping))), dtype_(dtype) {}

at::Tensor Generator::mapping(const at::Tensor& z, const at::Tensor& label, double psi,
                              std::optional<int64_t> cutoff) const {
  TORCH_CHECK(psi == 1 || info_.has_mean_latent, "mapping: ", info_.origin, " has no mean latent to truncate toward");
  const at::Tensor rows = z.new_ones({z.size(0), info_.num_ws});
  rows.slice(1, 0, cutoff).fill_(psi);
  return mapping(z, label, rows);
}

at::Tensor Generator::mapping(const at::Tensor& z, const at::Tensor& label, const at::Tensor& psi) const {
  TORCH_CHECK(z.dim() == 2 && z.size(1) == info_.z_dim, "mapping: z must be [N,", info_.z_dim, "], but is ", z.sizes());
  TORCH_CHECK(info_.c_dim == 0 || (label.defined() && label.sizes().equals({z.size(0), info_.c_dim})),
              "mapping: this model needs a one-hot label of [N,", info_.c_dim, "]");
  return observed("mapping", "dense", mapping_->forward(z, label, psi));
}

Generator::SynthesisInputs Generator::checked(const at::Tensor& ws, const at::Tensor& transform, const Noise& noise,
                                              double largest_demodulation) const {
  TORCH_CHECK(ws.dim() == 3 && ws.size(1) == info_.num_ws && ws.size(2) == info_.w_dim, "synthesis: ws must be [N,",
              info_.num_ws, ",", info_.w_dim, "], but is ", ws.sizes());
  TORCH_CHECK(noise.mode != NoiseMode::kRandom || (noise.seeds.defined() && noise.seeds.numel() == ws.size(0)),
              "synthesis: random noise needs a seed for each picture");
  const bool needs_identity = info_.has_transform && !transform.defined();
  return {ws, needs_identity ? at::eye(3, ws.options()).expand({ws.size(0), 3, 3}) : transform, noise,
          largest_demodulation};
}

at::Tensor Generator::synthesis(const at::Tensor& ws, const at::Tensor& transform, const Noise& noise) const {
  return float_image(checked(ws, transform, noise, kNoLimit));
}

ops::Pixels Generator::pixels(const at::Tensor& ws, const at::Tensor& transform, const Noise& noise) const {
  return byte_image(checked(ws, transform, noise, dtype_ == at::kHalf ? kLargestFloat16Scale : kNoLimit));
}

}  // namespace gan::models
