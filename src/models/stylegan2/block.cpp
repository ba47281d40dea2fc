#include "models/stylegan2/block.h"

#include <array>
#include <cmath>

#include "models/forward_hook.h"
#include "ops/seeded_noise.h"
#include "ops/split_conv.h"
#include "ops/styled_conv.h"
#include "ops/upfirdn2d.h"

namespace gan::models::stylegan2 {
namespace {

constexpr auto kChannelsLast = at::MemoryFormat::ChannelsLast;

/// The gain of each branch of a resnet, which keeps the variance of their sum.
const double kBranchGain = std::sqrt(0.5);

/// Gives the 1-D taps of a separable filter, as every filter that training makes is, and any other filter unchanged.
at::Tensor separated(const at::Tensor& filter) {
  const at::Tensor taps = filter.sum(0);
  return taps.outer(taps).allclose(filter, 1e-6, 1e-9) ? taps : filter;
}

}  // namespace

bool is_thin(const weights::StyleGan2Architecture& architecture, size_t index, bool float16) {
  constexpr int64_t kMostChannels = 64;
  return float16 && architecture.blocks[index].channels <= kMostChannels &&
         architecture.connections != weights::Connections::kResnet;
}

Block::Block(const weights::StyleGan2Model& model, size_t index, const Placement& placement, Styles& styles)
    : name_(weights::StyleGan2Architecture::block_name(index)),
      height_(model.architecture.const_height << index),
      width_(model.architecture.const_width << index),
      resnet_(model.architecture.connections == weights::Connections::kResnet),
      thin_(is_thin(model.architecture, index, placement.dtype == at::kHalf)) {
  const weights::StyleGan2Block& block = model.architecture.blocks[index];
  const weights::Weights scope = weights::Weights(model).scope("synthesis." + name_);
  const auto row = static_cast<int64_t>(2 * index);
  const auto convolution = [&](const std::string& name, const weights::StyleGan2Layer& layer, bool transposed) {
    const weights::Weights own = scope.scope(name);
    const auto [weight, at] = styles.add_convolution(own, transposed ? row - 1 : row, layer.epsilon);
    Convolution conv{name_ + "." + name, layer, at};
    // A thin layer's kernel wants the input channels last in memory. cuDNN wants axis 1 last, which is the outputs
    // of a transposed convolution.
    const at::Tensor rounded = weight.to(placement.dtype);
    const at::Tensor laid_out = thin_ ? rounded.contiguous(kChannelsLast) : rounded;
    const at::Tensor turned = transposed ? laid_out.transpose(0, 1) : laid_out;
    conv.weight = register_buffer(name, (thin_ ? turned : turned.contiguous(kChannelsLast)).to(placement.device));
    conv.bias = register_buffer(name + "_bias", padded_to(own.get("bias"), {weight.size(0)}).to(placement.device));
    if (layer.noise) {
      conv.noise_strength = own.get("noise_strength").item<double>();
      conv.const_noise = register_buffer(name + "_noise", own.get("noise_const").to(placement.device));
      conv.scaled_const_noise = register_buffer(name + "_scaled_noise", conv.const_noise.mul(conv.noise_strength));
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

void Block::list_const_noise(NoiseMaps& maps) const {
  if (conv0_ && conv0_->layer.noise) maps[conv0_->name] = conv0_->const_noise;
  if (conv1_.layer.noise) maps[conv1_.name] = conv1_.const_noise;
}

std::optional<at::Tensor> Block::noise_of(const Convolution& conv, const Batch& batch) const {
  if (!conv.layer.noise) return std::nullopt;
  const Noise& noise = batch.noise;
  const std::array<int64_t, 4> shape{batch.scales.front().style.size(0), 1, height_, width_};
  if (const auto given = noise.maps.find(conv.name); given != noise.maps.end()) {
    return given->second.mul(conv.noise_strength).expand(shape);
  }
  if (noise.mode == NoiseMode::kConst) return conv.scaled_const_noise.expand(shape);
  if (noise.mode != NoiseMode::kRandom || conv.noise_strength == 0) return std::nullopt;
  return ops::seeded_noise(noise.seeds, static_cast<int64_t>(conv.index), height_, width_).mul_(conv.noise_strength);
}

ops::StyledActivation Block::activation_of(const Convolution& conv, const Batch& batch) const {
  return {.demodulation = batch.scales[conv.index].scale,
          .bias = conv.bias,
          .noise = noise_of(conv, batch),
          .act = conv.layer.activation,
          .gain = conv.layer.gain,
          .clamp = conv.layer.conv_clamp};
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

/// Finishes a resnet block from conv1's output `x`. The skip branch is added between the activation and its two uses,
/// so these take a pass each.
State Block::with_residual(const at::Tensor& x, const State& before, const std::optional<at::Tensor>& next_style,
                           const Batch& batch) const {
  const at::Tensor ones = conv1_.bias.new_ones({x.size(0), x.size(1)});
  at::Tensor sum = ops::styled_act(x, activation_of(conv1_, batch), ones, std::nullopt).map;
  if (skip_.defined()) sum.add_(upsampled(ops::split_conv2d(before.unstyled, skip_, 0)));
  const ops::StyledActivation unchanged{.demodulation = ones, .bias = ones.new_zeros({x.size(1)}), .act = "linear"};
  auto [map, image] = ops::styled_act(sum, unchanged, next_style, rgb_over({}, batch));
  return {std::move(map), std::move(sum), rgb_ ? std::move(image) : at::Tensor()};
}

/// Runs conv0 and its passes. Where they are two steps, x is released between them.
at::Tensor Block::doubled(at::Tensor x, const Batch& batch) const {
  const at::Tensor& style = batch.scales[conv1_.index].style;
  const ops::StyledActivation activation = activation_of(*conv0_, batch);
  if (thin_) return observed(name_, "conv0", ops::up_conv_styled_act(x, conv0_->weight, filter_, activation, style));
  x = observed(name_, "conv0", ops::split_conv_transpose2d(x, conv0_->weight));
  return observed(name_, "blur", ops::blur_styled_act(x, filter_, activation, style));
}

State Block::forward(State state, const Block* next, const Batch& batch) const {
  at::Tensor x = conv0_ ? doubled(std::move(state.map), batch) : std::move(state.map);
  if (!thin_) x = observed(name_, "conv1", ops::split_conv2d(x, conv1_.weight, 1));
  const std::optional<at::Tensor> next_style = next != nullptr ? std::optional(next->first_style(batch)) : std::nullopt;
  if (resnet_) {
    state = with_residual(x, state, next_style, batch);
  } else {
    const ops::StyledActivation activation = activation_of(conv1_, batch);
    const std::optional<ops::StyledRgb> rgb = rgb_over(state.image, batch);
    auto [map, image] = thin_ ? ops::conv_styled_act(x, conv1_.weight, activation, next_style, rgb)
                              : ops::styled_act(x, activation, next_style, rgb);
    state = {std::move(map), {}, rgb_ ? std::move(image) : at::Tensor()};
  }
  observed(name_, thin_ ? "conv1" : rgb_ ? "rgb" : "act", rgb_ ? state.image : state.map);
  return state;
}

}  // namespace gan::models::stylegan2
