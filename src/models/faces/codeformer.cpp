#include "models/faces/codeformer.h"

#include <ATen/ops/embedding.h>
#include <ATen/ops/var_mean.h>

#include "base/text.h"
#include "models/faces/codeformer_transformer.h"

namespace gan::models {
namespace {

namespace plan = weights::codeformer;

/// Adaptive instance normalisation: gives each channel of x the mean and the deviation that it has in `style`.
at::Tensor adain(const at::Tensor& style, const at::Tensor& x) {
  const auto statistics = [](const at::Tensor& map) { return at::var_mean(map, {2, 3}, /*unbiased=*/true, true); };
  const auto [variance, mean] = statistics(x);
  const auto [new_variance, new_mean] = statistics(style);
  return new_mean.addcmul(x.sub(mean), new_variance.add(1e-5).div_(variance.add(1e-5)).sqrt_());
}

}  // namespace

CodeFormer::CodeFormer(const weights::FixedModel& model, const at::TensorOptions& maps)
    : CodeFormer(Site{weights::Weights(model), maps}, model.architecture) {}

CodeFormer::CodeFormer(const Site& root, weights::FixedNetwork variant)
    : Part(root), maps_(root.options), match_statistics_(variant != weights::FixedNetwork::kInpainting) {
  const auto chain = [&](const std::string& name, const auto& planned) {
    codeformer::Blocks blocks = codeformer::make_blocks(root / name, planned);
    for (size_t index = 0; index < blocks.size(); ++index) register_module(concat(name, index), blocks[index]);
    return blocks;
  };
  encoder_ = chain("encoder", plan::kEncoder);
  generator_ = chain("generator", plan::kGenerator);
  transformer_ = register_module("transformer", codeformer::make_transformer(root));
  codebook_ = keep(root.in_float32(), "quantize.embedding.weight");
  for (const plan::Block& block : plan::kGenerator) {
    if (!plan::has_fusion(variant, block.skip)) continue;
    fusions_[block.skip] = add<codeformer::FuseSftBlock>(root / concat("fuse_convs_dict.", block.skip));
  }
}

CodeFormer::Encoding CodeFormer::encode(const at::Tensor& faces) const {
  Encoding encoding;
  ops::Features x{faces.to(maps_)};
  for (size_t index = 0; index < encoder_.size(); ++index) {
    x = encoder_[index]->forward(x);
    if (const int skip = plan::kEncoder[index].skip; fusions_.contains(skip)) encoding.skips[skip] = x;
  }
  encoding.latent = x.map.to(at::kFloat);
  encoding.logits = transformer_->forward(encoding.latent);
  return encoding;
}

at::Tensor CodeFormer::generate(const Encoding& encoding, double fidelity) const {
  // A code is chosen even among logits that are not finite. The zeros carry that on to the result.
  const auto [best, codes] = encoding.logits.max(2);
  const at::Tensor tokens = at::embedding(codebook_, codes).add_(best.mul(0).unsqueeze(2));
  at::Tensor chosen = tokens.transpose(1, 2).reshape(encoding.latent.sizes());
  if (match_statistics_) chosen = adain(encoding.latent, chosen);
  ops::Features x{observed("generator_input", "", chosen.to(maps_))};
  for (size_t index = 0; index < generator_.size(); ++index) {
    x = generator_[index]->forward(x);
    if (const int skip = plan::kGenerator[index].skip; fidelity > 0 && fusions_.contains(skip)) {
      x = fusions_.at(skip)->forward(encoding.skips.at(skip), x, fidelity);
    }
  }
  return x.map;
}

}  // namespace gan::models
