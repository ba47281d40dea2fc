// The generator of Wang et al., "Real-ESRGAN: Training Real-World Blind Super-Resolution with Pure Synthetic Data"
// (2021).
#pragma once

#include "models/parts.h"
#include "weights/fixed/upscaler_plan.h"

namespace gan::models {

class Rrdb;

class RrdbNet : public Part {
 public:
  RrdbNet(const Site& root, const weights::UpscalerPlan& plan);

  /// After the trunk a result sees no more than this many of the picture's pixels to each side.
  static constexpr int64_t kReachOfHead = 8;

  /// pictures: [N,3,H,W], from 0 to 1, with sides that the plan's fold divides. Gives them enlarged, and unbounded.
  /// `mask` is [N,1,H,W] of ones and zeros, constant in each folded cell, and the pictures are zero where it is. The
  /// parts that it separates then give what each would alone, except within kReachOfHead of its zeros.
  at::Tensor forward(const at::Tensor& pictures, const std::optional<at::Tensor>& mask = std::nullopt) const;

 private:
  at::Tensor through_head(const at::Tensor& x) const;

  int64_t fold_;
  std::shared_ptr<Layer> first_, after_trunk_;
  std::vector<std::shared_ptr<Rrdb>> trunk_;
  Layers head_;
};

}  // namespace gan::models
