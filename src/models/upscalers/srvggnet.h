// Real-ESRGAN's compact network: a chain of convolutions and PReLUs at the picture's own size, whose last channels are
// the details of the enlarged picture.
#pragma once

#include "models/parts.h"
#include "weights/fixed/upscaler_plan.h"

namespace gan::models {

class SrvggNet : public Part {
 public:
  SrvggNet(const Site& root, const weights::UpscalerPlan& plan);

  /// pictures: [N,3,H,W], from 0 to 1. Gives them enlarged, and unbounded.
  at::Tensor forward(const at::Tensor& pictures) const;

 private:
  int64_t scale_;
  std::vector<std::shared_ptr<Convolution>> convolutions_;
  std::vector<at::Tensor> slopes_;  ///< of the PReLU after each convolution but the last
};

}  // namespace gan::models
