#include "models/faces/codeformer.h"

#include <ATen/ops/embedding.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include "base/text.h"

namespace gan::models {
namespace {

namespace plan = weights::codeformer;

class Linear : public Layer {
 public:
  explicit Linear(const Site& site) : Layer(site), weight_(keep(site, "weight")) {
    if (site.weights.has("bias")) bias_ = keep(site, "bias");
  }

  at::Tensor forward(const at::Tensor& x) const override { return tapped(at::linear(x, weight_, bias_)); }

 private:
  at::Tensor weight_;
  std::optional<at::Tensor> bias_;
};

class LayerNorm : public Layer {
 public:
  explicit LayerNorm(const Site& site) : Layer(site), weight_(keep(site, "weight")), bias_(keep(site, "bias")) {}

  at::Tensor forward(const at::Tensor& x) const override { return at::layer_norm(x, weight_.sizes(), weight_, bias_); }

 private:
  at::Tensor weight_, bias_;
};

class TransformerLayer : public Layer {
 public:
  TransformerLayer(const Site& site, const at::Tensor& positions)
      : Layer(site),
        norm1_(add<LayerNorm>(site / "norm1")),
        out_(add<Linear>(site / "self_attn.out_proj")),
        feed_forward_{add<LayerNorm>(site / "norm2"), add<Linear>(site / "linear1")},
        narrow_(add<Linear>(site / "linear2")),
        weight_(keep(site, "self_attn.in_proj_weight")) {
    // Positions go into the queries and the keys alone, and linearly, so they are a bias for each token.
    at::Tensor offsets = at::linear(positions, weight_);
    offsets.narrow(1, 2 * plan::kFeatures, plan::kFeatures).zero_();
    offsets_ = register_buffer("offsets", offsets.add_(site.weights.get("self_attn.in_proj_bias").to(site.options)));
  }

  at::Tensor forward(const at::Tensor& x) const override {  // [N,tokens,features]
    constexpr int64_t kHeads = 8;
    const at::Tensor projected = at::linear(norm1_->forward(x), weight_).add_(offsets_);
    const at::Tensor heads = projected.view({x.size(0), x.size(1), 3, kHeads, -1}).permute({2, 0, 3, 1, 4});
    const at::Tensor mixed = at::scaled_dot_product_attention(heads[0], heads[1], heads[2]);
    const at::Tensor attended = x.add(out_->forward(mixed.transpose(1, 2).flatten(2)));
    return tapped(attended.add(narrow_->forward(at::gelu(forward_all(feed_forward_, attended)))));
  }

 private:
  std::shared_ptr<Layer> norm1_, out_;
  Layers feed_forward_;
  std::shared_ptr<Layer> narrow_;
  at::Tensor weight_, offsets_;
};

/// From the encoder's latent to each token's logits.
class Transformer : public Layer {
 public:
  explicit Transformer(const Site& root) : Layer(root), layers_{add<Linear>(root / "feat_emb")} {
    const at::Tensor positions = root.weights.get("position_emb").to(root.options);
    for (int index = 0; index < plan::kTransformerLayers; ++index) {
      layers_.push_back(add<TransformerLayer>(root / concat("ft_layers.", index), positions));
    }
    layers_.push_back(add<LayerNorm>(root / "idx_pred_layer.0"));
    layers_.push_back(add<Linear>(root / "idx_pred_layer.1"));
  }

  at::Tensor forward(const at::Tensor& latent) const override {
    return forward_all(layers_, latent.flatten(2).transpose(1, 2));
  }

 private:
  Layers layers_;
};

/// Gives each channel of x the mean and the deviation that it has in `style`.
at::Tensor with_statistics_of(const at::Tensor& style, const at::Tensor& x) {
  const auto mean = [](const at::Tensor& map) { return map.mean({2, 3}, true); };
  const auto deviation = [](const at::Tensor& map) {
    return map.var({2, 3}, /*unbiased=*/true, true).add(1e-5).sqrt();
  };
  return x.sub(mean(x)).div(deviation(x)).mul(deviation(style)).add(mean(style));
}

}  // namespace

CodeFormer::CodeFormer(const weights::FaceModel& model, const at::TensorOptions& maps)
    : CodeFormer(Site{weights::Weights(model), maps}, model.architecture) {}

CodeFormer::CodeFormer(const Site& root, weights::FaceNetwork variant)
    : Part(root), maps_(root.options), match_statistics_(variant != weights::FaceNetwork::kInpainting) {
  const auto chain = [&](const std::string& name, const auto& blocks) {
    Layers layers;
    for (const plan::Block& block : blocks) {
      const Site site = root / concat(name, ".blocks.", layers.size());
      layers.push_back(register_module(concat(name, layers.size()), codeformer::make_block(site, block.kind)));
    }
    return layers;
  };
  encoder_ = chain("encoder", plan::kEncoder);
  generator_ = chain("generator", plan::kGenerator);

  const Site precise{root.weights, maps_.dtype(at::kFloat)};
  transformer_ = register_module("transformer", std::make_shared<Transformer>(precise));
  codebook_ = keep(precise, "quantize.embedding.weight");
  for (const plan::Block& block : plan::kGenerator) {
    if (!plan::has_fusion(variant, block.skip)) continue;
    fusions_[block.skip] = add<codeformer::Fusion>(root / concat("fuse_convs_dict.", block.skip));
  }
}

CodeFormer::Encoding CodeFormer::encode(const at::Tensor& faces) const {
  Encoding encoding;
  at::Tensor x = faces.to(maps_);
  for (size_t index = 0; index < encoder_.size(); ++index) {
    x = encoder_[index]->forward(x);
    if (const int skip = plan::kEncoder[index].skip; fusions_.contains(skip)) encoding.skips[skip] = x;
  }
  encoding.latent = x.to(at::kFloat);
  encoding.logits = transformer_->forward(encoding.latent);
  return encoding;
}

at::Tensor CodeFormer::generate(const Encoding& encoding, double fidelity) const {
  // A code is chosen even among logits that are not finite. The zeros carry that on to the result.
  const auto [best, codes] = encoding.logits.max(2);
  const at::Tensor tokens = at::embedding(codebook_, codes).add_(best.mul(0).unsqueeze(2));
  at::Tensor x = tokens.transpose(1, 2).reshape(encoding.latent.sizes());
  if (match_statistics_) x = with_statistics_of(encoding.latent, x);
  x = Taps::show("generator_input", x.to(maps_));
  for (size_t index = 0; index < generator_.size(); ++index) {
    x = generator_[index]->forward(x);
    if (const int skip = plan::kGenerator[index].skip; fidelity > 0 && fusions_.contains(skip)) {
      x = fusions_.at(skip)->forward(encoding.skips.at(skip), x, fidelity);
    }
  }
  return x;
}

}  // namespace gan::models
