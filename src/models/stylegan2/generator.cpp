#include "models/stylegan2/generator.h"

#include <ATen/ops/eye.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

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

Generator::Generator(const weights::StyleGan2Model& model, const Placement& placement, NoiseMode noise_mode)
    : models::Generator(weights::Weights(model), model.architecture.mapping, placement.device),
      styles_(register_module("styles", std::make_shared<Styles>(placement))),
      identity_(register_buffer("identity", at::eye(model.architecture.image_channels).to(placement.device))),
      zeros_(register_buffer("zeros", at::zeros({model.architecture.image_channels}).to(placement.device))),
      dtype_(placement.dtype),
      largest_map_(largest_map_of(model.architecture)) {
  for (size_t i = 0; i < model.architecture.blocks.size(); ++i) {
    blocks_.push_back(register_module(weights::StyleGan2Architecture::block_name(i),
                                      std::make_shared<Block>(model, i, placement, noise_mode, *styles_)));
  }
  styles_->close();
  const at::Tensor constant = weights::Weights(model).get("synthesis.b4.const");
  constant_ = register_buffer(
      "const",
      padded_to(constant, {padded_channels(constant.size(0))}).permute({1, 2, 0}).contiguous().to(placement.device));
}

ops::Pixels Generator::synthesise(const at::Tensor& ws, const Inputs& inputs, const StepObserver& done) const {
  const Batch batch{styles_->forward(ws), inputs.seeds, done};
  const at::Tensor first = constant_.mul(blocks_.front()->first_style(batch).unsqueeze(1).unsqueeze(2));
  State state{first.to(dtype_).permute({0, 3, 1, 2}), {}, {}};
  done({"all", "styles"});
  for (size_t i = 0; i < blocks_.size(); ++i) {
    state = blocks_[i]->forward(std::move(state), i + 1 < blocks_.size() ? blocks_[i + 1].get() : nullptr, batch);
  }
  const at::Tensor& image = state.image;
  ops::Pixels pixels =
      ops::to_pixels(image, identity_, identity_.diagonal().expand({image.size(0), -1}), zeros_, std::nullopt, 1);
  done({"image", "pixels", 0, 5 * static_cast<double>(image[0].numel())});
  return pixels;
}

int64_t Generator::bytes_per_picture(const weights::StyleGan2Architecture& architecture, at::ScalarType dtype) {
  const int64_t images =
      2 * architecture.height() * architecture.width() * architecture.image_channels * int64_t{sizeof(float)};
  return 2 * largest_map_of(architecture) * static_cast<int64_t>(c10::elementSize(dtype)) + images;
}

}  // namespace gan::models::stylegan2
