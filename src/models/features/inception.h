// Szegedy et al., "Rethinking the Inception Architecture for Computer Vision", as TensorFlow's graph of 2015-12-05,
// on which FID is defined.
#pragma once

#include <map>

#include "models/parts.h"
#include "weights/fixed/feature_plans.h"

namespace gan::models {

class Inception : public Part {
 public:
  explicit Inception(const Site& root);

  /// pictures: [N,3,299,299], from -1 to 1. Gives the 2048 means of the last map.
  at::Tensor features(const at::Tensor& pictures) const;

  /// The classes' logits without their bias, as the Inception score takes them. It runs on the features' device.
  at::Tensor logits(const at::Tensor& features) const { return features.mm(classifier_.to(features.device()).t()); }

 private:
  struct Folded {
    at::Tensor weight, bias;
  };

  /// Runs a unit, after a pool.
  at::Tensor run(const weights::inception::Unit& unit, const at::Tensor& x,
                 weights::inception::Pool pool = weights::inception::Pool::kNone) const;

  std::map<std::string, Folded> units_;
  at::Tensor classifier_;
};

}  // namespace gan::models
