#include "models/upscalers/srvggnet.h"

#include <ATen/ops/add.h>

#include "base/text.h"

namespace gan::models {

SrvggNet::SrvggNet(const Site& root, const weights::UpscalerPlan& plan) : Part(root), scale_(plan.scale) {
  for (int64_t layer = 0; layer < plan.depth + 2; ++layer) {
    convolutions_.push_back(add<Convolution>(root / concat("body.", 2 * layer)));
    if (layer <= plan.depth) slopes_.push_back(keep(root / concat("body.", 2 * layer + 1), "weight"));
  }
}

at::Tensor SrvggNet::forward(const at::Tensor& pictures) const {
  at::Tensor x = pictures;
  for (size_t i = 0; i < slopes_.size(); ++i) x = convolutions_[i]->with({x}, {.slopes = slopes_[i]}).map;
  const at::Tensor details = convolutions_.back()->forward(x).unflatten(1, {3, scale_, scale_});

  // One pass adds each pixel to its details and shuffles them into place, with the channels last.
  const int64_t count = pictures.size(0), height = pictures.size(2), width = pictures.size(3);
  const at::Tensor result = pictures.new_empty({count, height, scale_, width, scale_, 3});
  at::Tensor places = result.permute({0, 5, 2, 4, 1, 3});
  at::add_out(places, details, pictures.unsqueeze(2).unsqueeze(2));
  return hooked(result.view({count, height * scale_, width * scale_, 3}).permute({0, 3, 1, 2}));
}

}  // namespace gan::models
