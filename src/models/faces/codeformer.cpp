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
        norm1_(add<LayerNorm>(site.in_float32() / "norm1")),
        norm2_(add<LayerNorm>(site.in_float32() / "norm2")),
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

  at::Tensor forward(const at::Tensor& x) const override {  // [N,tokens,features]
    constexpr int64_t kHeads = 8;
    const at::ScalarType type = weight_.scalar_type();
    const at::Tensor projected = at::linear(norm1_->forward(x).to(type), weight_).add_(offsets_);
    const at::Tensor heads = projected.view({x.size(0), x.size(1), 3, kHeads, -1}).permute({2, 0, 3, 1, 4});
    const at::Tensor mixed = at::scaled_dot_product_attention(heads[0], heads[1], heads[2]);
    const at::Tensor attended = x.add(out_->forward(mixed.transpose(1, 2).flatten(2)));
    return tapped(attended.add(narrow_->forward(at::gelu(widen_->forward(norm2_->forward(attended).to(type))))));
  }

 private:
  std::shared_ptr<Layer> norm1_, norm2_, out_, widen_, narrow_;
  at::Tensor weight_, offsets_;
};

/// From the encoder's latent to each token's logits.
class Transformer : public Layer {
 public:
  explicit Transformer(const Site& root) : Layer(root), layers_{add<Linear>(root.in_float32() / "feat_emb")} {
    const at::Tensor positions = root.in_float32().get("position_emb");
    for (int index = 0; index < plan::kTransformerLayers; ++index) {
      layers_.push_back(add<TransformerLayer>(root / concat("ft_layers.", index), positions));
    }
    layers_.push_back(add<LayerNorm>(root.in_float32() / "idx_pred_layer.0"));
    layers_.push_back(add<Linear>(root.in_float32() / "idx_pred_layer.1"));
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

/// Every weight of a part is used once for each pixel of its result. Doubling leaves 4 of 9 taps distinct.
Step step_of(const Part& part, const char* name, const at::Tensor& input, const at::Tensor& result) {
  double weights = 0;
  for (const auto& buffer : part.named_buffers()) {
    if (buffer.key().ends_with("weight") && buffer->dim() > 1) weights += static_cast<double>(buffer->numel());
  }
  const double uses =
      static_cast<double>(result.size(2) * result.size(3)) * (result.size(2) > input.size(2) ? 4.0 / 9 : 1);
  return {part.path(), name, 2 * weights * uses, static_cast<double>(input[0].nbytes() + result[0].nbytes())};
}

ops::Features through(const codeformer::Block& block, const ops::Features& x, const StepObserver& observer) {
  ops::Features y = block.forward(x);
  if (observer) observer(step_of(block, "block", x.map, y.map));
  return y;
}

}  // namespace

CodeFormer::CodeFormer(const weights::FaceModel& model, const at::TensorOptions& maps)
    : CodeFormer(Site{weights::Weights(model), maps}, model.architecture) {}

CodeFormer::CodeFormer(const Site& root, weights::FaceNetwork variant)
    : Part(root), maps_(root.options), match_statistics_(variant != weights::FaceNetwork::kInpainting) {
  const auto chain = [&](const std::string& name, const auto& planned) {
    codeformer::Blocks blocks = codeformer::make_blocks(root / name, planned);
    for (size_t index = 0; index < blocks.size(); ++index) register_module(concat(name, index), blocks[index]);
    return blocks;
  };
  encoder_ = chain("encoder", plan::kEncoder);
  generator_ = chain("generator", plan::kGenerator);
  transformer_ = register_module("transformer", std::make_shared<Transformer>(root));
  codebook_ = keep(root.in_float32(), "quantize.embedding.weight");
  for (const plan::Block& block : plan::kGenerator) {
    if (!plan::has_fusion(variant, block.skip)) continue;
    fusions_[block.skip] = add<codeformer::Fusion>(root / concat("fuse_convs_dict.", block.skip));
  }
}

CodeFormer::Encoding CodeFormer::encode(const at::Tensor& faces, const StepObserver& observer) const {
  Encoding encoding;
  ops::Features x{faces.to(maps_)};
  for (size_t index = 0; index < encoder_.size(); ++index) {
    x = through(*encoder_[index], x, observer);
    if (const int skip = plan::kEncoder[index].skip; fusions_.contains(skip)) encoding.skips[skip] = x;
  }
  encoding.latent = x.map.to(at::kFloat);
  encoding.logits = transformer_->forward(encoding.latent);
  if (observer) observer(step_of(*transformer_, "transformer", encoding.latent, encoding.latent));
  return encoding;
}

at::Tensor CodeFormer::generate(const Encoding& encoding, double fidelity, const StepObserver& observer) const {
  // A code is chosen even among logits that are not finite. The zeros carry that on to the result.
  const auto [best, codes] = encoding.logits.max(2);
  const at::Tensor tokens = at::embedding(codebook_, codes).add_(best.mul(0).unsqueeze(2));
  at::Tensor chosen = tokens.transpose(1, 2).reshape(encoding.latent.sizes());
  if (match_statistics_) chosen = with_statistics_of(encoding.latent, chosen);
  ops::Features x{Taps::show("generator_input", chosen.to(maps_))};
  for (size_t index = 0; index < generator_.size(); ++index) {
    x = through(*generator_[index], x, observer);
    if (const int skip = plan::kGenerator[index].skip; fidelity > 0 && fusions_.contains(skip)) {
      x = fusions_.at(skip)->forward(encoding.skips.at(skip), x, fidelity);
      if (observer) observer(step_of(*fusions_.at(skip), "fusion", x.map, x.map));
    }
  }
  return x.map;
}

}  // namespace gan::models
