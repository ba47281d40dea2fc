#include "models/features/lpips.h"

#include <ATen/ops/adaptive_avg_pool2d.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/upsample_nearest2d.h>

#include <algorithm>

#include "base/text.h"
#include "ops/unit_distance.h"
#include "weights/fixed/feature_plans.h"

namespace gan::models {
namespace {

/// The colours at the size at which they are compared.
at::Tensor as_compared(const at::Tensor& pictures) {
  constexpr int64_t kLongestSide = 256, kShortestSide = 16;
  at::Tensor x = pictures.size(1) % 2 == 0 ? pictures.slice(1, 0, -1) : pictures;
  const int64_t height = x.size(2), width = x.size(3), longer = std::max(height, width);
  if (const int64_t factor = longer / kLongestSide;
      longer > kLongestSide && longer % kLongestSide == 0 && std::min(height, width) % factor == 0) {
    x = at::avg_pool2d(x, factor);
  } else if (longer > kLongestSide) {
    const auto reduced = [&](int64_t side) { return std::max<int64_t>(side * kLongestSide / longer, 1); };
    x = at::adaptive_avg_pool2d(x, {reduced(height), reduced(width)});
  }
  if (const int64_t shorter = std::min(x.size(2), x.size(3)); shorter < kShortestSide) {  // The pools need so many.
    const int64_t factor = (kShortestSide + shorter - 1) / shorter;
    x = at::upsample_nearest2d(x, {x.size(2) * factor, x.size(3) * factor});
  }
  return x.expand({-1, 3, -1, -1});
}

}  // namespace

Lpips::Lpips(const weights::FixedModel& trunk, const weights::FixedModel& heads, const at::TensorOptions& maps)
    : trunk_(register_module("trunk", std::make_shared<Vgg16>(Site{weights::Weights(trunk), maps}))) {
  for (size_t i = 0; i < weights::vgg16::kStages.size(); ++i) {
    const at::Tensor head = weights::Weights(heads).get(concat("lin", i, ".model.1.weight"));
    heads_.push_back(register_buffer(concat("lin", i), head.flatten().to(maps.device())));
  }
}

Lpips::Embedding Lpips::embed(const at::Tensor& pictures) const {
  Embedding maps = trunk_->stages(as_compared(pictures));
  std::ranges::transform(maps, maps.begin(), ops::unit_pixels);
  return maps;
}

at::Tensor Lpips::terms(const at::Tensor& pictures, const Embedding& others) const {
  std::vector<at::Tensor> terms = trunk_->stages(as_compared(pictures));
  for (size_t i = 0; i < terms.size(); ++i) terms[i] = ops::unit_distance(terms[i], others.at(i), heads_[i]);
  return at::stack(terms, 1);
}

}  // namespace gan::models
