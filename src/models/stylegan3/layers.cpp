#include "models/stylegan3/layers.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/forward_hook.h"
#include "models/stylegan3/modulation.h"
#include "ops/split_conv.h"
#include "ops/styled_act.h"
#include "ops/tuning/conv_padding.h"
#include "ops/upfirdn2d.h"

namespace gan::models::stylegan3 {
namespace {

using ops::tuning::Channels;

/// Makes a CPU weight, [O,I,K,K], channels-last with zeros up to `channels`, in the type and on the device of
/// `options`.
at::Tensor place_kernel(const at::Tensor& weight, Channels channels, const at::TensorOptions& options) {
  const int64_t kernel = weight.size(2);
  const at::Tensor padded =
      at::zeros({channels.out, kernel, kernel, channels.in}, options.dtype()).permute({0, 3, 1, 2});
  padded.narrow(0, 0, weight.size(0)).narrow(1, 0, weight.size(1)).copy_(weight);
  return padded.to(options.device());
}

int64_t least_padding(int64_t channels) { return (channels + 15) / 16 * 16; }

}  // namespace

Input::Input(const weights::Weights& weights, const weights::StyleGan3Architecture& architecture, weights::MapSize size,
             int64_t out_channels, const Placement& placement)
    : size_(size) {
  const int64_t channels = architecture.input.channels;
  affine_ = register_module(
      "affine", std::make_shared<Dense>(weights.scope("affine"), affine_layer(architecture, 4), placement.device));
  freqs_ = register_buffer("freqs", weights.get("freqs", {channels, 2}).to(placement.device));
  phases_ = register_buffer("phases", weights.get("phases", {channels}).to(placement.device));
  const at::Tensor mix = weights.get("weight", {channels, channels}).div(std::sqrt(channels));
  weight_ = register_buffer(
      "weight", place_kernel(mix.view({channels, channels, 1, 1}), {out_channels, out_channels}, placement.maps()));
  features_ = {size.longer(), architecture.input.sampling_rate, architecture.input.bandwidth, out_channels,
               placement.dtype};
  if (size.is_square()) return;
  const auto offset = [&](int64_t side) { return (size.longer() - side) % 2 == 0 ? 0 : 0.5 / features_.sampling_rate; };
  shift_ = register_buffer("shift",
                           at::tensor({offset(size.width), offset(size.height), 1.0}).to(placement.device, at::kFloat));
}

// The operator makes squares, so any other map is cut out of the middle of one.
at::Tensor Input::waves(const at::Tensor& w, const at::Tensor& transform) const {
  const at::Tensor pose = affine_->forward(w);
  if (size_.is_square()) return ops::fourier_features(pose, transform, freqs_, phases_, features_);
  const at::Tensor shifted = at::cat({transform.narrow(2, 0, 2), transform.mul(shift_).sum(2, /*keepdim=*/true)}, 2);
  return ops::fourier_features(pose, shifted, freqs_, phases_, features_)
      .narrow(2, (features_.size - size_.height) / 2, size_.height)
      .narrow(3, (features_.size - size_.width) / 2, size_.width)
      .contiguous(at::MemoryFormat::ChannelsLast);
}

at::Tensor Input::forward(const at::Tensor& w, const at::Tensor& transform, const at::Tensor& style) const {
  at::Tensor x = ops::split_conv2d(waves(w, transform), weight_, 0);
  x.narrow(1, 0, style.size(1)).mul_(style.unsqueeze(2).unsqueeze(3));
  return observed("input", "features", x);
}

Layer::Layer(const weights::Weights& weights, const LayerGeometry& layer, const Placement& placement)
    : name_(layer.name), conv_padding_(layer.conv_padding), thin_(layer.is_thin()) {
  ops::tuning::Tuner untimed(nullptr, {});
  const ops::tuning::ConvShape shape{placement.batch,
                                     layer.in_size.longer(),
                                     layer.kernel,
                                     layer.conv_padding,
                                     {layer.in_channels, layer.out_channels}};
  const Channels padded =
      thin_ ? Channels{least_padding(layer.in_channels), least_padding(layer.out_channels)}
            : ops::tuning::padded_channels(placement.tuner ? *placement.tuner : untimed, shape, placement.maps());
  weight_ = register_buffer("weight", place_kernel(unit_filters(weights, layer), padded, placement.maps()));
  largest_map_ = std::max(layer.in_size.pixels() * padded.in, layer.conv_size().pixels() * padded.out);

  const auto filter = [&](const char* name, int64_t taps, size_t rank) {
    return ops::place_filter(weights.get(name, std::vector(rank, taps)), placement.device);
  };
  if (layer.up_taps > 1) filter_.fu = filter("up_filter", layer.up_taps, 1);
  if (layer.down_taps > 1) filter_.fd = filter("down_filter", layer.down_taps, layer.radial ? 2 : 1);
  filter_.b = register_buffer("bias", weights.get("bias", {layer.out_channels}).to(placement.maps()));
  filter_.up = layer.up;
  filter_.down = layer.down;
  filter_.padding = layer.padding;
  filter_.clamp = layer.conv_clamp;
}

std::pair<at::Tensor, std::optional<at::Tensor>> Layer::convolved(at::Tensor x) const {
  if (thin_ && x.scalar_type() == at::kHalf) return {std::move(x), weight_};
  at::Tensor sums = ops::split_conv2d(std::exchange(x, {}), weight_, conv_padding_);
  return {thin_ ? std::move(sums) : observed(name_, "conv", std::move(sums)), std::nullopt};
}

at::Tensor Layer::forward(at::Tensor x, const at::Tensor& demodulation, const at::Tensor& next_style,
                          int64_t next_channels) const {
  const auto [map, mix] = convolved(std::move(x));
  return observed(name_, thin_ ? "both" : "filter",
                  ops::modulated_filtered_lrelu(map, demodulation, next_style, next_channels, filter_, mix));
}

ops::Pixels Layer::pixels(at::Tensor x, const at::Tensor& demodulation, const at::Tensor& next_style,
                          const ops::PixelsOptions& to_rgb) const {
  const auto [map, mix] = convolved(std::move(x));
  const ops::Pixels result = ops::filtered_pixels(map, demodulation, next_style, filter_, to_rgb, mix);
  return {observed(name_, "pixels", result.bytes), result.spoiled};
}

ToRgb::ToRgb(const weights::Weights& weights, const LayerGeometry& layer, double output_scale,
             const Placement& placement)
    : name_(layer.name),
      bias_(register_buffer("bias", weights.get("bias", {layer.out_channels}).to(placement.device))),
      clamp_(layer.conv_clamp),
      output_scale_(output_scale) {
  const Channels padded{least_padding(layer.in_channels), layer.out_channels};
  const at::Tensor weight =
      weights.get("weight", {layer.out_channels, layer.in_channels, 1, 1}).div(std::sqrt(layer.in_channels));
  weight_ = register_buffer("weight", place_kernel(weight, padded, placement.maps().dtype(at::kFloat)).flatten(1));
}

at::Tensor ToRgb::image(const at::Tensor& x, const at::Tensor& scale) const {
  const at::Tensor ones = scale.new_ones({x.size(0), x.size(1)});
  const ops::StyledActivation unchanged{.demodulation = ones, .bias = ones.new_zeros({x.size(1)}), .act = "linear"};
  const at::Tensor colours =
      ops::styled_act(x, unchanged, std::nullopt, ops::StyledRgb{weight_, ones, scale, bias_, clamp_}).image;
  return observed(name_, "image", colours.mul(output_scale_));
}

}  // namespace gan::models::stylegan3
