#include "ops/filtered_pixels.h"

#include <ATen/ops/eye.h>

#include "ops/conv2d.h"
#include "ops/detail/calls.h"
#include "ops/detail/filtered_lrelu_arguments.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kFilteredPixelsName = "filtered_pixels";

/// The operator's arguments, gathered from its schema.
struct LastLayer {
  at::Tensor x;
  OptionalTensor mix;
  at::Tensor in_scale, out_scale;
  FilteredLReluOptions filter;
  PixelsOptions colours;

  Pixels pixels_of(const at::Tensor& map, const at::Tensor& weight) const {
    return to_pixels(map, weight, colours.scale, colours.bias, colours.clamp, colours.output_scale);
  }
};

template <auto kRoute>
TensorPair filtered_pixels_by(const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale,
                              const at::Tensor& out_scale, const at::Tensor& weight, const at::Tensor& scale,
                              const at::Tensor& bias, std::optional<double> colour_clamp, double output_scale,
                              const OptionalTensor& fu, const OptionalTensor& fd, const OptionalTensor& b, int64_t up,
                              int64_t down, at::IntArrayRef padding, double gain, double slope,
                              std::optional<double> clamp, bool flip_filter) {
  TORCH_CHECK(weight.dim() == 2 && weight.size(0) >= 1 && weight.size(0) <= 4, kFilteredPixelsName,
              ": weight must be [1 to 4, C], but has shape ", weight.sizes());
  check_companion(kFilteredPixelsName, "weight", weight, x, weight.sizes(), at::kFloat);
  const Pixels result = kRoute({x,
                                mix,
                                in_scale,
                                out_scale,
                                filtered_lrelu_options(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter),
                                {weight, scale, bias, colour_clamp, output_scale}});
  return {result.bytes, result.spoiled};
}

Pixels filter_and_pixels_in_turn(const LastLayer& layer) {
  const at::Tensor& weight = layer.colours.weight;
  return layer.pixels_of(
      modulated_filtered_lrelu(layer.x, layer.in_scale, layer.out_scale, weight.size(1), layer.filter, layer.mix),
      weight);
}

const Operator kFilteredPixels(
    kFilteredPixelsName,
    filtered_lrelu_signature("Tensor x, Tensor? mix, Tensor in_scale, Tensor out_scale, Tensor weight, Tensor scale, "
                             "Tensor bias, float? colour_clamp, float output_scale",
                             "(Tensor, Tensor)"),
    filtered_pixels_by<filter_and_pixels_in_turn>);

#ifdef GAN_WITH_CUDA
/// The filter's shares of the colours, as [N, shares * colours, H, W], or nullopt if no kernel gives them.
OptionalTensor colour_shares(const LastLayer& layer) {
  const at::Tensor& x = layer.x;
  const at::Tensor& weight = layer.colours.weight;
  const int64_t channels = check_scales(x, layer.mix, layer.in_scale, layer.out_scale, weight.size(1));
  const auto [height, width] = check_filtered_lrelu(x, channels, layer.filter);
  const int64_t count = (weight.size(1) + ColourShares::kShareChannels - 1) / ColourShares::kShareChannels;
  const at::Tensor shares = x.new_empty({x.size(0), count * weight.size(0), height, width}, at::kFloat);
  const at::Tensor unmade = empty_channels_last(x.to(at::kMeta), weight.size(1), height, width);
  Held held;
  FilteredLReluProblem problem = describe_filtered_lrelu(x, unmade, channels, layer.filter, held);
  add_scales(problem, layer.mix, layer.in_scale, layer.out_scale, held);
  problem.colours = {static_cast<int>(weight.size(0)), held.floats(weight), static_cast<int>(weight.size(1)),
                     shares.data_ptr<float>()};
  const bool made = shares.numel() > 0 && kTryLaunch<cuda::filtered_lrelu>(problem, x.device());
  return made ? std::optional(shares) : std::nullopt;
}

Pixels filtered_pixels_on_cuda(LastLayer layer) {
  OptionalTensor shares = colour_shares(layer);
  if (!shares && given(layer.mix)) {
    layer.x = ops::conv2d(layer.x, *std::exchange(layer.mix, std::nullopt), 0);
    shares = colour_shares(layer);
  }
  if (!shares) return filter_and_pixels_in_turn(layer);
  const int64_t colours = layer.colours.weight.size(0);
  return layer.pixels_of(*shares, at::eye(colours, shares->options()).repeat({1, shares->size(1) / colours}));
}
#endif

}  // namespace

#ifdef GAN_WITH_CUDA
TORCH_LIBRARY_IMPL(gan, CUDA, m) { m.impl(kFilteredPixelsName, &filtered_pixels_by<filtered_pixels_on_cuda>); }
#endif

}  // namespace detail

Pixels filtered_pixels(const at::Tensor& x, const at::Tensor& in_scale, const at::Tensor& out_scale,
                       const FilteredLReluOptions& filter, const PixelsOptions& colours,
                       const std::optional<at::Tensor>& mix) {
  const auto& [fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter] = filter;
  auto [bytes, spoiled] =
      detail::kFilteredPixels(x, mix, in_scale, out_scale, colours.weight, colours.scale, colours.bias, colours.clamp,
                              colours.output_scale, fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
  return {std::move(bytes), std::move(spoiled)};
}

}  // namespace gan::ops
