// The generator of Wang et al., "Real-ESRGAN: Training Real-World Blind Super-Resolution with Pure Synthetic Data"
// (2021), in its form that doubles a picture.
#pragma once

#include "models/faces/parts.h"

namespace gan::models {

class RrdbNet : public Layer {
 public:
  explicit RrdbNet(const Site& root);

  /// pictures: [N,3,H,W], from 0 to 1, with even sides. Gives [N,3,2H,2W], unbounded.
  at::Tensor forward(const at::Tensor& pictures) const override;

 private:
  std::shared_ptr<Layer> first_;
  Layers body_, last_;
};

}  // namespace gan::models
