#include "ops/fourier_features.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/stack.h>

#include <numbers>

#include "ops/detail/calls.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kFourierFeaturesName = "fourier_features";

void check_fourier_features_arguments(const at::Tensor& pose, const at::Tensor& transform, const at::Tensor& freqs,
                                      const at::Tensor& phases, int64_t size, int64_t out_channels) {
  const int64_t batch = pose.numel() / 4;
  const int64_t channels = phases.numel();
  check_companion(kFourierFeaturesName, "pose", pose, pose, {batch, 4}, at::kFloat);
  check_companion(kFourierFeaturesName, "transform", transform, pose, {batch, 3, 3}, at::kFloat);
  check_companion(kFourierFeaturesName, "phases", phases, pose, {channels}, at::kFloat);
  check_companion(kFourierFeaturesName, "freqs", freqs, pose, {channels, 2}, at::kFloat);
  TORCH_CHECK(size >= 0, kFourierFeaturesName, ": size must be at least 0, but is ", size);
  TORCH_CHECK(out_channels >= channels, kFourierFeaturesName, ": out_channels must be at least ", channels, ", but is ",
              out_channels);
}

/// The first two rows of the rotation times the translation: [N,2,3].
at::Tensor pose_matrix(const at::Tensor& pose) {
  const auto parts = pose.div(pose.select(1, 0).hypot(pose.select(1, 1)).unsqueeze(1)).unbind(1);
  const at::Tensor& c = parts[0];
  const at::Tensor& s = parts[1];
  const at::Tensor& tx = parts[2];
  const at::Tensor& ty = parts[3];
  return at::stack({c, s.neg(), s.mul(ty).sub(c.mul(tx)), s, c, s.mul(tx).add(c.mul(ty)).neg()}, 1)
      .unflatten(1, {2, 3});
}

at::Tensor fourier_features_decomposition(const at::Tensor& pose, const at::Tensor& transform, const at::Tensor& freqs,
                                          const at::Tensor& phases, int64_t size, double sampling_rate,
                                          double bandwidth, int64_t out_channels, at::ScalarType dtype) {
  check_fourier_features_arguments(pose, transform, freqs, phases, size, out_channels);
  // Each is [N,1,1,C].
  const auto wave = freqs.matmul(pose_matrix(pose).matmul(transform)).unsqueeze(1).unsqueeze(1).unbind(-1);
  const at::Tensor amplitude =
      wave[0].hypot(wave[1]).sub(bandwidth).div(bandwidth - sampling_rate / 2).add(1).clamp(0, 1);
  const at::Tensor p = at::arange(size, pose.options()).add(static_cast<double>(1 - size) / 2).div(sampling_rate);
  const at::Tensor turns =
      wave[0].mul(p.view({size, 1})).add(wave[1].mul(p.view({size, 1, 1}))).add(wave[2].add(phases));
  const at::Tensor y = turns.mul(2 * std::numbers::pi).sin().mul(amplitude).to(dtype);
  return at::constant_pad_nd(y, {0, out_channels - phases.numel()}).contiguous().permute({0, 3, 1, 2});
}

const Operator kFourierFeatures(kFourierFeaturesName,
                                "(Tensor pose, Tensor transform, Tensor freqs, Tensor phases, int size, "
                                "float sampling_rate, float bandwidth, int out_channels, ScalarType dtype) -> Tensor",
                                fourier_features_decomposition);

Call<FourierFeaturesProblem> prepare_fourier_features(const at::Tensor& pose, const at::Tensor& transform,
                                                      const at::Tensor& freqs, const at::Tensor& phases, int64_t size,
                                                      double sampling_rate, double bandwidth, int64_t out_channels,
                                                      at::ScalarType dtype) {
  check_fourier_features_arguments(pose, transform, freqs, phases, size, out_channels);
  Call<FourierFeaturesProblem> call;
  call.result = pose.new_empty({pose.size(0), size, size, out_channels}, dtype).permute({0, 3, 1, 2});
  call.problem = {.scalar = scalar_of(kFourierFeaturesName, call.result),
                  .y = map_of(call.result),
                  .channels = phases.numel(),
                  .pose = call.held.floats(pose),
                  .transform = call.held.floats(transform),
                  .freqs = call.held.floats(freqs),
                  .phases = call.held.floats(phases),
                  .sampling_rate = static_cast<float>(sampling_rate),
                  .bandwidth = static_cast<float>(bandwidth)};
  return call;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_fourier_features, nullptr, GAN_CUDA_KERNEL(fourier_features)>(m, kFourierFeaturesName);
}

}  // namespace detail

at::Tensor fourier_features(const at::Tensor& pose, const at::Tensor& transform, const at::Tensor& freqs,
                            const at::Tensor& phases, const FourierFeaturesOptions& options) {
  return detail::kFourierFeatures(pose, transform, freqs, phases, options.size, options.sampling_rate,
                                  options.bandwidth, options.out_channels, options.dtype);
}

}  // namespace gan::ops
