#include "models/stylegan2/generator.h"

#include <ATen/ops/eye.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

#include "models/forward_hook.h"

namespace gan::models::stylegan2 {
namespace {

int64_t largest_map_of(const weights::StyleGan2Architecture& architecture) {
  int64_t largest = 0;
  for (size_t i = 0; i < architecture.blocks.size(); ++i) {
    const int64_t pixels = ((architecture.const_height << i) + 1) * ((architecture.const_width << i) + 1);
    largest = std::max(largest, pixels * padded_channels(architecture.blocks[i].channels));
  }
  return largest;
}

}  // namespace

Generator::Generator(const weights::StyleGan2Model& model, const Placement& placement)
    : models::Generator(
          GeneratorInfo(model),
          std::make_shared<Mapping>(weights::Weights(model), model.architecture.mapping, placement.device),
          placement.dtype),
      styles_(register_module("styles", std::make_shared<Styles>(placement.device))),
      identity_(register_buffer("identity", at::eye(model.architecture.image_channels).to(placement.device))),
      zeros_(register_buffer("zeros", at::zeros({model.architecture.image_channels}).to(placement.device))),
      largest_map_(largest_map_of(model.architecture)) {
  for (size_t i = 0; i < model.architecture.blocks.size(); ++i) {
    blocks_.push_back(register_module(weights::StyleGan2Architecture::block_name(i),
                                      std::make_shared<Block>(model, i, placement, *styles_)));
  }
  styles_->close();
  for (const auto& block : blocks_) block->list_const_noise(const_noise_);
  const at::Tensor constant = weights::Weights(model).get("synthesis.b4.const");
  constant_ = register_buffer(
      "const",
      padded_to(constant, {padded_channels(constant.size(0))}).permute({1, 2, 0}).contiguous().to(placement.device));
}

NoiseMaps Generator::const_noise() const {
  NoiseMaps maps;
  for (const auto& [layer, map] : const_noise_) maps[layer] = map.clone();
  return maps;
}

at::Tensor Generator::float_image(const SynthesisInputs& inputs) const {
  for (const auto& [layer, map] : inputs.noise.maps) {
    TORCH_CHECK(const_noise_.contains(layer), "synthesis: there is no layer ", layer, " that takes noise");
  }
  const Batch batch{styles_->forward(inputs.ws, inputs.largest_demodulation), inputs.noise};
  const at::Tensor first = constant_.mul(blocks_.front()->first_style(batch).unsqueeze(1).unsqueeze(2));
  State state{first.to(dtype()).permute({0, 3, 1, 2}), {}, {}};
  for (size_t i = 0; i < blocks_.size(); ++i) {
    state = blocks_[i]->forward(std::move(state), i + 1 < blocks_.size() ? blocks_[i + 1].get() : nullptr, batch);
  }
  return state.image;
}

ops::Pixels Generator::byte_image(const SynthesisInputs& inputs) const {
  const at::Tensor image = float_image(inputs);
  const ops::Pixels result =
      ops::to_pixels(image, identity_, identity_.diagonal().expand({image.size(0), -1}), zeros_, std::nullopt, 1);
  return {observed("image", "pixels", result.bytes), result.spoiled};
}

int64_t Generator::bytes_per_picture(const weights::StyleGan2Architecture& architecture, at::ScalarType dtype) {
  const int64_t images =
      2 * architecture.height() * architecture.width() * architecture.image_channels * int64_t{sizeof(float)};
  const int64_t half_maps = dtype == at::kHalf ? 5 : 4;  // as Generator::largest_map says
  return half_maps * largest_map_of(architecture) / 2 * static_cast<int64_t>(c10::elementSize(dtype)) + images;
}

}  // namespace gan::models::stylegan2
