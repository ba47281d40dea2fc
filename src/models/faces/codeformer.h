// Zhou et al., "Towards Robust Blind Face Restoration with Codebook Lookup Transformer" (2022).
#pragma once

#include <map>

#include "models/faces/codeformer_blocks.h"

namespace gan::models {

class CodeFormer : public Part {
 public:
  /// What the generator needs of a batch of faces. It serves any number of fidelity weights.
  struct Encoding {
    at::Tensor latent;                   ///< float32 [N,256,16,16]
    at::Tensor logits;                   ///< float32 [N,256,codes]
    std::map<int, ops::Features> skips;  ///< by their side
  };

  /// `maps` is the device and type of the feature maps.
  CodeFormer(const weights::FixedModel& model, const at::TensorOptions& maps);

  /// faces: [N,3,512,512], from -1 to 1.
  Encoding encode(const at::Tensor& faces) const;
  /// Gives the same shape, unbounded. A fidelity of 0 uses the codes alone.
  at::Tensor generate(const Encoding& encoding, double fidelity) const;

  at::Tensor forward(const at::Tensor& faces, double fidelity) const { return generate(encode(faces), fidelity); }

 private:
  CodeFormer(const Site& root, weights::FixedNetwork variant);

  at::TensorOptions maps_;
  bool match_statistics_;
  codeformer::Blocks encoder_, generator_;
  std::shared_ptr<Layer> transformer_;
  at::Tensor codebook_;
  std::map<int, std::shared_ptr<codeformer::FuseSftBlock>> fusions_;
};

}  // namespace gan::models
