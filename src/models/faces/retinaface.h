// Deng et al., "RetinaFace: Single-Shot Multi-Level Face Localisation in the Wild" (2020).
#pragma once

#include <array>

#include "models/parts.h"
#include "weights/fixed/face_plans.h"

namespace gan::models {

class RetinaFace : public Part {
 public:
  /// Either backbone, as the weights have it.
  explicit RetinaFace(const Site& root);

  /// pictures: [N,3,H,W], R, G and B from 0 to 255. Gives float32 [N,anchors,15], by level, row, column and anchor:
  /// four values for the box, the probability of a face, and ten values for the landmarks.
  at::Tensor forward(const at::Tensor& pictures) const;

 private:
  struct Level {
    Layers backbone;  ///< from the level before
    std::shared_ptr<Layer> lateral, merge, context;
    std::shared_ptr<Layer> boxes, classes, landmarks;
  };

  void add_resnet(const Site& body);
  void add_mobilenet(const Site& body);

  at::Tensor mean_colour_;
  std::array<Level, weights::retinaface::kLevels> levels_;
};

}  // namespace gan::models
