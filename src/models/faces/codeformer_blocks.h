// The convolutional half of CodeFormer: the blocks of its encoder and generator, and the fusion between them.
#pragma once

#include "models/faces/parts.h"
#include "weights/faces/plans.h"

namespace gan::models::codeformer {

/// An encoder's or a generator's block of that kind.
std::shared_ptr<Layer> make_block(const Site& site, weights::codeformer::Kind kind);

/// Scales and shifts the generator's map by what the encoder saw at that size.
class Fusion : public Part {
 public:
  explicit Fusion(const Site& site);

  at::Tensor forward(const at::Tensor& encoded, const at::Tensor& generated, double fidelity) const;

 private:
  std::shared_ptr<Layer> merge_;
  Layers scale_, shift_;
};

}  // namespace gan::models::codeformer
