#include "models/faces/codeformer_transformer.h"

#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include "base/text.h"
#include "ops/add_layer_norm.h"
#include "weights/fixed/face_plans.h"

namespace gan::models::codeformer {
namespace {

namespace plan = weights::codeformer;

class Linear : public Layer {
 public:
  explicit Linear(const Site& site) : Layer(site), weight_(keep(site, "weight")) {
    if (site.weights.has("bias")) bias_ = keep(site, "bias");
  }

  at::Tensor forward(const at::Tensor& x) const override { return hooked(at::linear(x, weight_, bias_)); }

 private:
  at::Tensor weight_;
  std::optional<at::Tensor> bias_;
};

/// Gives its result in the site's type.
class LayerNorm : public Part {
 public:
  explicit LayerNorm(const Site& site)
      : Part(site),
        weight_(keep(site.in_float32(), "weight")),
        bias_(keep(site.in_float32(), "bias")),
        type_(site.options.dtype().toScalarType()) {}

  ops::NormedSum of(const at::Tensor& x) const {
    return {x, at::layer_norm(x, weight_.sizes(), weight_, bias_).to(type_)};
  }
  ops::NormedSum of(const at::Tensor& x, const at::Tensor& branch) const {
    return ops::add_layer_norm(x, branch, weight_, bias_, type_);
  }

 private:
  at::Tensor weight_, bias_;
  at::ScalarType type_;
};

/// It takes its tokens with their first norm, and gives them with the norm that comes next.
class TransformerLayer : public Part {
 public:
  TransformerLayer(const Site& site, const Site& next_norm, const at::Tensor& positions)
      : Part(site),
        norm_(add<LayerNorm>(site / "norm2")),
        next_norm_(add<LayerNorm>(next_norm)),
        out_(add<Linear>(site / "self_attn.out_proj")),
        widen_(add<Linear>(site / "linear1")),
        narrow_(add<Linear>(site / "linear2")),
        weight_(keep(site, "self_attn.in_proj_weight")) {
    // Positions go into the queries and the keys alone, and linearly, so they are a bias for each token.
    const Site precise = site.in_float32();
    const at::Tensor offsets = at::linear(positions, precise.get("self_attn.in_proj_weight"));
    offsets.narrow(1, 2 * plan::kFeatures, plan::kFeatures).zero_();
    offsets_ = register_buffer("offsets", offsets.add_(precise.get("self_attn.in_proj_bias")).to(site.options));
  }

  ops::NormedSum forward(const ops::NormedSum& x) const {  // [N,tokens,features]
    constexpr int64_t kHeads = 8;
    const at::Tensor projected = at::linear(x.normed, weight_).add_(offsets_);
    const at::Tensor heads = projected.unflatten(2, {3, kHeads, -1}).permute({2, 0, 3, 1, 4});
    const at::Tensor mixed = at::scaled_dot_product_attention(heads[0], heads[1], heads[2]);
    const ops::NormedSum attended = norm_->of(x.sum, out_->forward(mixed.transpose(1, 2).flatten(2)));
    ops::NormedSum y = next_norm_->of(attended.sum, narrow_->forward(at::gelu(widen_->forward(attended.normed))));
    hooked(y.sum);
    return y;
  }

 private:
  std::shared_ptr<LayerNorm> norm_, next_norm_;
  std::shared_ptr<Layer> out_, widen_, narrow_;
  at::Tensor weight_, offsets_;
};

class Transformer : public Layer {
 public:
  explicit Transformer(const Site& root)
      : Layer(root / "ft_layers"),
        embed_(add<Linear>(root.in_float32() / "feat_emb")),
        predict_(add<Linear>(root.in_float32() / "idx_pred_layer.1")),
        norm_(add<LayerNorm>(root / "ft_layers.0.norm1")) {
    const at::Tensor positions = root.in_float32().get("position_emb");
    for (int next = 1; next <= plan::kTransformerLayers; ++next) {
      const Site next_norm = next < plan::kTransformerLayers ? root / concat("ft_layers.", next, ".norm1")
                                                             : root.in_float32() / "idx_pred_layer.0";
      layers_.push_back(add<TransformerLayer>(root / concat("ft_layers.", next - 1), next_norm, positions));
    }
  }

  at::Tensor forward(const at::Tensor& latent) const override {
    ops::NormedSum x = norm_->of(embed_->forward(latent.flatten(2).transpose(1, 2)));
    for (const auto& layer : layers_) x = layer->forward(x);
    return hooked(predict_->forward(x.normed));
  }

 private:
  std::shared_ptr<Layer> embed_, predict_;
  std::shared_ptr<LayerNorm> norm_;
  std::vector<std::shared_ptr<TransformerLayer>> layers_;
};

}  // namespace

std::shared_ptr<Layer> make_transformer(const Site& root) { return std::make_shared<Transformer>(root); }

}  // namespace gan::models::codeformer
