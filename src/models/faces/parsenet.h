// The face parser of Chen et al., "Progressive Semantic-Aware Style Transformation for Blind Face Restoration" (2021).
#pragma once

#include "models/parts.h"

namespace gan::models {

class ParseNet : public Layer {
 public:
  explicit ParseNet(const Site& root);

  /// faces: [N,3,512,512], from -1 to 1. Gives the logits of 19 classes, [N,19,512,512].
  at::Tensor forward(const at::Tensor& faces) const override;

 private:
  Layers encoder_, body_, decoder_;
};

}  // namespace gan::models
