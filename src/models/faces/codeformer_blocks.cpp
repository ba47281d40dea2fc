#include "models/faces/codeformer_blocks.h"

#include <ATen/ops/cat.h>

#include <cmath>

#include "base/text.h"

namespace gan::models::codeformer {
namespace {

using ops::Features;

class Norm : public Part {
 public:
  explicit Norm(const Site& site) : Part(site), weight_(keep(site, "weight")), bias_(keep(site, "bias")) {}

  /// The norm as a step of the convolution that follows it.
  ops::NormStep step(const ops::GroupNormOptions& options = {}) const { return {weight_, bias_, options}; }

 private:
  at::Tensor weight_, bias_;
};

class Residual : public Block {
 public:
  explicit Residual(const Site& site)
      : Block(site),
        norm1_(add<Norm>(site / "norm1")),
        norm2_(add<Norm>(site / "norm2")),
        conv1_(add<Convolution>(site / "conv1")),
        conv2_(add<Convolution>(site / "conv2")),
        shortcut_(site.weights.has("conv_out.weight") ? add<Convolution>(site / "conv_out") : nullptr),
        bias_(register_buffer("bias", shortcut_ ? conv2_->bias().add(shortcut_->bias()) : conv2_->bias())) {}

  Features forward(const Features& x) const override {
    const Features h = conv1_->filter(x, {.norm = norm1_->step({.silu = true}), .measure = true});
    return shown(conv2_->filter(h, {.norm = norm2_->step({.silu = true, .input_bias = conv1_->bias()}),
                                    .bias = bias_,
                                    .base = shortcut_ ? shortcut_->filter(x, {}).map : x.map,
                                    .measure = true}));
  }

 private:
  std::shared_ptr<Norm> norm1_, norm2_;
  std::shared_ptr<Convolution> conv1_, conv2_, shortcut_;
  at::Tensor bias_;
};

/// Self-attention with one head over all the pixels.
class Attention : public Block {
 public:
  explicit Attention(const Site& site)
      : Block(site),
        norm_(add<Norm>(site / "norm")),
        project_(register_buffer("weight", of_all_three(site, "weight"))),
        bias_(register_buffer("bias", of_all_three(site, "bias"))),
        out_(add<Convolution>(site / "proj_out")) {}

  Features forward(const Features& x) const override {
    const at::Tensor projected = project_(x, {.norm = norm_->step(), .bias = bias_}).map;
    const std::vector<at::Tensor> tokens = projected.flatten(2).transpose(1, 2).chunk(3, 2);
    // libtorch's fused attention is slower than this for one head so wide.
    const at::Tensor mixed = tokens[0].bmm(tokens[1].transpose(1, 2)).softmax(2).bmm(tokens[2]);
    return shown(out_->with({mixed.transpose(1, 2).reshape(x.map.sizes())}, {.base = x.map, .measure = true}));
  }

 private:
  /// Joins that tensor of the query, the key and the value. The query takes the scale of the dot products.
  static at::Tensor of_all_three(const Site& site, const std::string& name) {
    const at::Tensor query = site.in_float32().get("q." + name);
    return at::cat(
        {query.div(std::sqrt(query.size(0))).to(site.options), site.get("k." + name), site.get("v." + name)});
  }

  std::shared_ptr<Norm> norm_;
  ops::ConvLayer project_;
  at::Tensor bias_;
  std::shared_ptr<Convolution> out_;
};

/// One convolution, whose tensors lie at `own`.
class Plain : public Block {
 public:
  Plain(const Site& site, const Site& own, const ops::ConvGeometry& geometry)
      : Block(site), conv_(add<Convolution>(own, ConvolutionOptions{.geometry = geometry})) {}

  Features forward(const Features& x) const override { return shown(conv_->with(x, {.measure = true})); }

 private:
  std::shared_ptr<Convolution> conv_;
};

class Head : public Block {
 public:
  Head(const Site& norm, const Site& conv) : Block(conv), norm_(add<Norm>(norm)), conv_(add<Convolution>(conv)) {}

  Features forward(const Features& x) const override { return shown(conv_->with(x, {.norm = norm_->step()})); }

 private:
  std::shared_ptr<Norm> norm_;
  std::shared_ptr<Convolution> conv_;
};

/// Concatenates two maps along the channels. The moments are kept if both have them in as many parts, as maps of one
/// shape mostly do.
Features joined(const Features& first, const Features& second) {
  const bool alike = first.moments.defined() && second.moments.defined() && first.moments.is_same_size(second.moments);
  return {at::cat({first.map, second.map}, 1), alike ? at::cat({first.moments, second.moments}, 3) : at::Tensor()};
}

}  // namespace

Blocks make_blocks(const Site& chain, std::span<const weights::codeformer::Block> plan) {
  using enum weights::codeformer::Kind;
  const auto make = [&](size_t index) -> std::shared_ptr<Block> {
    const Site site = chain / concat("blocks.", index);
    switch (plan[index].kind) {
      case kResidual:
        return std::make_shared<Residual>(site);
      case kAttention:
        return std::make_shared<Attention>(site);
      case kDown:
        return std::make_shared<Plain>(site, site / "conv", ops::ConvGeometry{2, ops::Border::kZerosAfter});
      case kUp:
        return std::make_shared<Plain>(site, site / "conv", ops::ConvGeometry{.doubled = true});
      case kNorm:
        return std::make_shared<Head>(site, chain / concat("blocks.", index + 1));
      case kConv:
        break;
    }
    return std::make_shared<Plain>(site, site, ops::ConvGeometry{});
  };
  Blocks blocks;
  while (blocks.size() + 1 < plan.size()) blocks.push_back(make(blocks.size()));
  return blocks;
}

FuseSftBlock::FuseSftBlock(const Site& site) : Part(site), merge_(add<Residual>(site / "encode_enc")) {
  const auto two_convolutions = [&](const Site& pair) {
    return Pair{add<Convolution>(pair / "0", ConvolutionOptions{.slope = 0.2}), add<Convolution>(pair / "2")};
  };
  scale_ = two_convolutions(site / "scale");
  shift_ = two_convolutions(site / "shift");
}

Features FuseSftBlock::forward(const Features& encoded, const Features& generated, double fidelity) const {
  const at::Tensor merged = merge_->forward(joined(encoded, generated)).map;
  const at::Tensor scaled =
      scale_[1]->with({scale_[0]->forward(merged)}, {.gain = fidelity, .base = generated.map, .scales_base = true}).map;
  Features result = shift_[1]->with({shift_[0]->forward(merged)}, {.gain = fidelity, .base = scaled, .measure = true});
  hooked(result.map);
  return result;
}

}  // namespace gan::models::codeformer
