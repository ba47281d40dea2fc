#include "ops/seeded_noise.h"

#include <ATen/ops/arange.h>

#include <numbers>

#include "ops/detail/calls.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kSeededNoiseName = "seeded_noise";

void check_seeded_noise(const at::Tensor& seeds, int64_t height, int64_t width) {
  check_companion(kSeededNoiseName, "seeds", seeds, seeds, {seeds.numel()}, at::kLong);
  TORCH_CHECK(height > 0 && width > 0, kSeededNoiseName, ": the sides must be positive, but are ", height, " and ",
              width);
}

at::Tensor shifted_down(const at::Tensor& x, int bits) {
  return x.bitwise_right_shift(bits).bitwise_and_(static_cast<int64_t>(UINT64_MAX >> bits));
}

/// The output of SplitMix64 (Steele, Lea and Flood, 2014) at those positions.
at::Tensor hashed(const at::Tensor& positions) {
  at::Tensor x = positions.mul(static_cast<int64_t>(0x9E3779B97F4A7C15));
  x.bitwise_xor_(shifted_down(x, 30)).mul_(static_cast<int64_t>(0xBF58476D1CE4E5B9));
  x.bitwise_xor_(shifted_down(x, 27)).mul_(static_cast<int64_t>(0x94D049BB133111EB));
  return x.bitwise_xor_(shifted_down(x, 31));
}

at::Tensor seeded_noise_decomposition(const at::Tensor& seeds, int64_t layer, int64_t height, int64_t width) {
  check_seeded_noise(seeds, height, width);
  constexpr int kBits = 23;
  const at::Tensor starts = hashed(seeds.add((layer + 1) << 32));
  const at::Tensor bits = hashed(starts.unsqueeze(1).add(at::arange(height * width, seeds.options())));
  const auto uniform = [](const at::Tensor& x) { return x.to(at::kFloat).add_(0.5).div_(1 << kBits); };
  const at::Tensor radius = uniform(shifted_down(bits, 64 - kBits)).log_().mul_(-2).sqrt_();
  const at::Tensor angle = uniform(bits.bitwise_and((1 << kBits) - 1)).mul_(2 * std::numbers::pi);
  return radius.mul_(angle.cos_()).view({-1, 1, height, width});
}

const Operator kSeededNoise(kSeededNoiseName, "(Tensor seeds, int layer, int height, int width) -> Tensor",
                            seeded_noise_decomposition);

Call<SeededNoiseProblem> prepare_seeded_noise(const at::Tensor& seeds, int64_t layer, int64_t height, int64_t width) {
  check_seeded_noise(seeds, height, width);
  Call<SeededNoiseProblem> call;
  call.result = seeds.new_empty({seeds.size(0), 1, height, width}, at::kFloat);
  call.problem = {static_cast<const int64_t*>(call.held.dense(seeds)), static_cast<float*>(address_of(call.result)),
                  seeds.size(0), height * width, layer};
  return call;
}

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_seeded_noise, nullptr, GAN_CUDA_KERNEL(seeded_noise)>(m, kSeededNoiseName);
}

}  // namespace
}  // namespace detail

at::Tensor seeded_noise(const at::Tensor& seeds, int64_t layer, int64_t height, int64_t width) {
  return detail::kSeededNoise(seeds, layer, height, width);
}

}  // namespace gan::ops
