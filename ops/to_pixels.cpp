#include "ops/to_pixels.h"

#include "ops/detail/calls.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kToPixelsName = "to_pixels";

void check_to_pixels_arguments(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& scale,
                               const at::Tensor& bias) {
  check_map(kToPixelsName, x);
  TORCH_CHECK(weight.dim() == 2 && weight.size(0) >= 1 && weight.size(0) <= 4 && weight.size(1) <= x.size(1),
              kToPixelsName, ": weight must be [1 to 4, at most ", x.size(1), "], but has shape ", weight.sizes());
  check_companion(kToPixelsName, "weight", weight, x, weight.sizes(), at::kFloat);
  check_companion(kToPixelsName, "scale", scale, x, {x.size(0), weight.size(0)}, at::kFloat);
  check_companion(kToPixelsName, "bias", bias, x, {weight.size(0)}, at::kFloat);
}

TensorPair to_pixels_decomposition(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& scale,
                                   const at::Tensor& bias, std::optional<double> clamp, double output_scale) {
  check_to_pixels_arguments(x, weight, scale, bias);
  const double bound = clamp_or_infinity(kToPixelsName, clamp);
  const at::Tensor features = x.narrow(1, 0, weight.size(1)).permute({0, 2, 3, 1}).to(at::kFloat);
  const at::Tensor v = features.matmul(weight.t()).mul(scale.unsqueeze(1).unsqueeze(1)).add(bias);
  return {v.clamp(-bound, bound).mul(127.5 * output_scale).add(128).clamp(0, 255).to(at::kByte).contiguous(),
          v.isfinite().flatten(1).all(1).logical_not()};
}

const Operator kToPixels(
    kToPixelsName,
    "(Tensor x, Tensor weight, Tensor scale, Tensor bias, float? clamp, float output_scale) -> (Tensor, Tensor)",
    to_pixels_decomposition);

Call<ToPixelsProblem, TensorPair> prepare_to_pixels(const at::Tensor& x, const at::Tensor& weight,
                                                    const at::Tensor& scale, const at::Tensor& bias,
                                                    std::optional<double> clamp, double output_scale) {
  check_to_pixels_arguments(x, weight, scale, bias);
  const at::Tensor bytes = x.new_empty({x.size(0), x.size(2), x.size(3), weight.size(0)}, at::kByte);
  const at::Tensor spoiled = x.new_zeros({x.size(0)}, at::kBool);
  Call<ToPixelsProblem, TensorPair> call;
  call.result = {bytes, spoiled};
  const Held::Rows scales = call.held.rows(scale);
  call.problem = {.scalar = scalar_of(kToPixelsName, x),
                  .x = map_of(x),
                  .channels = weight.size(1),
                  .colours = static_cast<int>(weight.size(0)),
                  .weight = call.held.floats(weight),
                  .scale = scales.data,
                  .scale_stride = scales.stride,
                  .bias = call.held.floats(bias),
                  .clamp = static_cast<float>(clamp_or_infinity(kToPixelsName, clamp)),
                  .output_scale = static_cast<float>(output_scale),
                  .bytes = static_cast<uint8_t*>(address_of(bytes)),
                  .spoiled = static_cast<bool*>(address_of(spoiled))};
  return call;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_to_pixels, cpu::to_pixels, GAN_CUDA_KERNEL(to_pixels)>(m, kToPixelsName);
}

}  // namespace detail

Pixels to_pixels(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& scale, const at::Tensor& bias,
                 std::optional<double> clamp, double output_scale) {
  auto [bytes, spoiled] = detail::kToPixels(x, weight, scale, bias, clamp, output_scale);
  return {std::move(bytes), std::move(spoiled)};
}

}  // namespace gan::ops
