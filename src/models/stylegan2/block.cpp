#include "models/stylegan2/block.h"

#include <ATen/ops/conv_transpose2d.h>

#include <cmath>

#include "models/stylegan2/noise.h"
#include "ops/conv2d.h"
#include "ops/upfirdn2d.h"

namespace gan::models::stylegan2 {
namespace {

constexpr auto kChannelsLast = at::MemoryFormat::ChannelsLast;

/// Of each branch of a resnet.
const double kBranchGain = std::sqrt(0.5);

/// The taps whose outer product it is, as it is for every filter that training makes; otherwise the filter itself.
at::Tensor separated(const at::Tensor& filter) {
  const at::Tensor taps = filter.sum(0);
  return taps.outer(taps).allclose(filter, 1e-6, 1e-9) ? taps : filter;
}

}  // namespace

Block::Block(const weights::StyleGan2Model& model, size_t index, const Placement& placement, NoiseMode noise_mode,
             Styles& styles)
    : name_(weights::StyleGan2Architecture::block_name(index)),
      height_(model.architecture.const_height << index),
      width_(model.architecture.const_width << index),
      resnet_(model.architecture.connections == weights::Connections::kResnet) {
  const weights::StyleGan2Block& block = model.architecture.blocks[index];
  const weights::Weights scope = weights::Weights(model).scope("synthesis." + name_);
  const auto row = static_cast<int64_t>(2 * index);
  const auto convolution = [&](const std::string& name, const weights::StyleGan2Layer& layer, bool transposed) {
    const weights::Weights own = scope.scope(name);
    const auto [weight, at] = styles.add_convolution(own, transposed ? row - 1 : row, layer.epsilon);
    Convolution conv{layer, at};
    conv.weight = register_buffer(name, (transposed ? weight.transpose(0, 1) : weight)
                                            .to(placement.dtype)
                                            .contiguous(kChannelsLast)
                                            .to(placement.device));
    conv.bias = register_buffer(name + "_bias", padded_to(own.get("bias"), {weight.size(0)}).to(placement.device));
    const double strength = layer.noise ? own.get("noise_strength").item<double>() : 0;
    if (noise_mode == NoiseMode::kRandom) conv.noise_strength = strength;
    if (noise_mode == NoiseMode::kConst && layer.noise) {
      conv.noise = register_buffer(name + "_noise", own.get("noise_const").mul(strength).to(placement.device));
    }
    return conv;
  };
  if (block.conv0) {
    conv0_ = convolution("conv0", *block.conv0, true);
    filter_ = ops::place_filter(separated(scope.get("resample_filter")), placement.device);
  }
  conv1_ = convolution("conv1", block.conv1, false);
  if (resnet_ && conv0_) {
    const at::Tensor skip = scope.get("skip.weight");
    const at::Tensor padded =
        padded_to(skip.mul(kBranchGain / std::sqrt(skip.size(1))), {conv0_->weight.size(1), conv0_->weight.size(0)});
    skip_ = register_buffer("skip", padded.to(placement.maps()));
    conv1_.layer.gain *= kBranchGain;
    if (conv1_.layer.conv_clamp) *conv1_.layer.conv_clamp *= kBranchGain;
  }
  if (block.torgb) {
    const auto [weight, at] = styles.add_rgb(scope.scope("torgb"), row + 1);
    rgb_ = {at, register_buffer("torgb", weight.to(placement.device)),
            register_buffer("torgb_bias", scope.get("torgb.bias").to(placement.device)), block.torgb->conv_clamp};
  }
}

const at::Tensor& Block::first_style(const Batch& batch) const {
  return batch.scales[conv0_ ? conv0_->index : conv1_.index].style;
}

ops::StyledActivation Block::activation_of(const Convolution& conv, const Batch& batch) const {
  std::optional<at::Tensor> noise;
  if (conv.noise.defined()) noise = conv.noise.expand({batch.seeds.size(0), 1, -1, -1});
  if (conv.noise_strength != 0) {
    noise = seeded_noise(batch.seeds, static_cast<int64_t>(conv.index), height_, width_).mul_(conv.noise_strength);
  }
  return {batch.scales[conv.index].scale, conv.bias,       noise,
          conv.layer.activation,          conv.layer.gain, conv.layer.conv_clamp};
}

at::Tensor Block::upsampled(const at::Tensor& x) const {
  const int64_t before = (filter_.size(0) + 1) / 2;
  const int64_t after = filter_.size(0) / 2 - 1;
  return ops::upfirdn2d(x, filter_, {.up = {2, 2}, .padding = {before, after, before, after}, .gain = 4});
}

std::optional<ops::StyledRgb> Block::rgb_over(const at::Tensor& image, const Batch& batch) const {
  if (!rgb_) return std::nullopt;
  const LayerScales& scales = batch.scales[rgb_->index];
  return ops::StyledRgb{rgb_->weight, scales.style, scales.scale,
                        rgb_->bias,   rgb_->clamp,  image.defined() ? std::optional(upsampled(image)) : std::nullopt};
}

/// `x` is conv1's sums. The activation and its uses are apart here, with the sum between them.
State Block::with_residual(const at::Tensor& x, const State& before, const std::optional<at::Tensor>& next_style,
                           const Batch& batch) const {
  const at::Tensor ones = conv1_.bias.new_ones({x.size(0), x.size(1)});
  at::Tensor sum = ops::styled_act(x, activation_of(conv1_, batch), ones, std::nullopt).map;
  if (skip_.defined()) sum.add_(upsampled(ops::conv2d(before.unstyled, skip_, 0)));
  const ops::StyledActivation unchanged{.demodulation = ones, .bias = ones.new_zeros({x.size(1)}), .act = "linear"};
  auto [map, image] = ops::styled_act(sum, unchanged, next_style, rgb_over({}, batch));
  return {std::move(map), std::move(sum), rgb_ ? std::move(image) : at::Tensor()};
}

State Block::forward(State state, const Block* next, const Batch& batch) const {
  at::Tensor x = std::move(state.map);
  const auto report = [&](const char* step, const at::Tensor& from, const at::Tensor& to, double products) {
    batch.done({name_, step, 2 * products,
                static_cast<double>(from.nbytes() + to.nbytes()) / static_cast<double>(from.size(0))});
    return to;
  };
  const auto pixels = static_cast<double>(height_ * width_);
  if (conv0_) {
    x = report("conv0", x, at::conv_transpose2d(x, conv0_->weight, {}, 2),
               pixels / 4 * static_cast<double>(conv0_->weight.numel()));
    x = report("blur", x,
               ops::blur_styled_act(x, filter_, activation_of(*conv0_, batch), batch.scales[conv1_.index].style), 0);
  }
  x = report("conv1", x, ops::conv2d(x, conv1_.weight, 1), pixels * static_cast<double>(conv1_.weight.numel()));
  const std::optional<at::Tensor> next_style = next != nullptr ? std::optional(next->first_style(batch)) : std::nullopt;
  if (resnet_) {
    state = with_residual(x, state, next_style, batch);
  } else {
    auto [map, image] = ops::styled_act(x, activation_of(conv1_, batch), next_style, rgb_over(state.image, batch));
    state = {std::move(map), {}, rgb_ ? std::move(image) : at::Tensor()};
  }
  report(rgb_ ? "rgb" : "act", x, next != nullptr ? state.map : state.image, 0);
  return state;
}

}  // namespace gan::models::stylegan2
