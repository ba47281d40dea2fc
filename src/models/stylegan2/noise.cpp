#include "models/stylegan2/noise.h"

#include <ATen/ops/arange.h>

#include <numbers>

namespace gan::models::stylegan2 {
namespace {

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

}  // namespace

at::Tensor seeded_noise(const at::Tensor& seeds, int64_t layer, int64_t height, int64_t width) {
  constexpr int kBits = 23;
  const at::Tensor starts = hashed(seeds.add((layer + 1) << 32));
  const at::Tensor bits = hashed(starts.unsqueeze(1).add(at::arange(height * width, seeds.options())));
  const auto uniform = [](const at::Tensor& x) { return x.to(at::kFloat).add_(0.5).div_(1 << kBits); };
  const at::Tensor radius = uniform(shifted_down(bits, 64 - kBits)).log_().mul_(-2).sqrt_();
  const at::Tensor angle = uniform(bits.bitwise_and((1 << kBits) - 1)).mul_(2 * std::numbers::pi);
  return radius.mul_(angle.cos_()).view({-1, 1, height, width});
}

}  // namespace gan::models::stylegan2
