// The convolutional half of CodeFormer: the blocks of its encoder and generator, and the fusion between them.
#pragma once

#include <array>
#include <span>

#include "models/parts.h"
#include "weights/fixed/face_plans.h"

namespace gan::models::codeformer {

/// A step of the encoder or the generator. Its result comes with the moments that the next block's norm needs.
class Block : public Part {
 public:
  virtual ops::Features forward(const ops::Features& x) const = 0;

 protected:
  using Part::Part;

  ops::Features shown(ops::Features result) const {
    hooked(result.map);
    return result;
  }
};

using Blocks = std::vector<std::shared_ptr<Block>>;

/// The blocks of `plan`, from under `chain`. The last two, a norm and a convolution, become one.
Blocks make_blocks(const Site& chain, std::span<const weights::codeformer::Block> plan);

/// Scales and shifts the generator's map by what the encoder saw at that size.
class FuseSftBlock : public Part {
 public:
  explicit FuseSftBlock(const Site& site);

  ops::Features forward(const ops::Features& encoded, const ops::Features& generated, double fidelity) const;

 private:
  using Pair = std::array<std::shared_ptr<Convolution>, 2>;

  std::shared_ptr<Block> merge_;
  Pair scale_, shift_;
};

}  // namespace gan::models::codeformer
