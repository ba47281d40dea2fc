#include "models/features/vgg16.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/tensor.h>

#include "base/text.h"
#include "ops/bias_act.h"
#include "ops/split_conv.h"
#include "weights/fixed/feature_plans.h"

namespace gan::models {
namespace {

/// Pads axis 1 with zeros to whole packs of 16 bytes, as the tensor cores want them, and puts it last in memory.
at::Tensor in_whole_packs(const at::Tensor& x) {
  const int64_t missing = -x.size(1) & 7;
  return (missing == 0 ? x : at::constant_pad_nd(x, {0, 0, 0, 0, 0, missing}))
      .contiguous(at::MemoryFormat::ChannelsLast);
}

}  // namespace

Vgg16::Vgg16(const Site& root) : Part(root) {
  const at::Tensor mean = at::tensor({0.485F, 0.456F, 0.406F}), deviation = at::tensor({0.229F, 0.224F, 0.225F});
  const at::Device device = root.options.device();
  gain_ = register_buffer("gain", deviation.mul(2).reciprocal().view({3, 1, 1}).to(device));
  shift_ = register_buffer("shift", mean.neg().add(0.5).div(deviation).view({3, 1, 1}).to(device));
  for (const weights::vgg16::Stage& stage : weights::vgg16::kStages) {
    std::vector<Weighted>& layers = stages_.emplace_back();
    for (int index = stage.first; std::ssize(layers) < stage.convolutions; index += 2) {
      const Site site = root / concat("features.", index);
      layers.push_back(
          {register_buffer(concat("weight", index), in_whole_packs(site.get("weight"))), keep(site, "bias")});
    }
  }
  if (!root.weights.has("classifier.0.weight")) return;
  for (const char* name : {"classifier.0", "classifier.3"}) {
    classifier_.push_back({keep(root / name, "weight"), keep(root / name, "bias")});
  }
}

std::vector<at::Tensor> Vgg16::stages(const at::Tensor& pictures) const {
  at::Tensor x = in_whole_packs(shift_.addcmul(pictures, gain_).to(stages_[0][0].weight.scalar_type()));
  std::vector<at::Tensor> results;
  for (const std::vector<Weighted>& layers : stages_) {
    if (!results.empty()) x = at::max_pool2d(x, 2);
    for (const auto& [weight, bias] : layers) {
      x = ops::bias_act(ops::split_conv2d(x, weight, 1), bias, {.act = "relu", .gain = 1});
    }
    results.push_back(x);
  }
  return results;
}

at::Tensor Vgg16::features(const at::Tensor& pictures) const {
  TORCH_CHECK(!classifier_.empty(), "Vgg16: these weights are the trunk's alone");
  at::Tensor x = at::max_pool2d(stages(pictures).back(), 2).flatten(1);
  for (const auto& [weight, bias] : classifier_) x = at::linear(x, weight, bias).relu();
  return x;
}

}  // namespace gan::models
