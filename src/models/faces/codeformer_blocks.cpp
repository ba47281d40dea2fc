#include "models/faces/codeformer_blocks.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include "ops/group_norm.h"

namespace gan::models::codeformer {
namespace {

class Norm : public Layer {
 public:
  explicit Norm(const Site& site) : Layer(site), weight_(keep(site, "weight")), bias_(keep(site, "bias")) {}

  at::Tensor forward(const at::Tensor& x) const override { return tapped(ops::group_norm(x, weight_, bias_)); }

  at::Tensor with_silu(const at::Tensor& x, const std::optional<at::Tensor>& input_bias = std::nullopt) const {
    return ops::group_norm(x, weight_, bias_, {.silu = true, .input_bias = input_bias});
  }

 private:
  at::Tensor weight_, bias_;
};

class Residual : public Layer {
 public:
  explicit Residual(const Site& site)
      : Layer(site),
        norm1_(add<Norm>(site / "norm1")),
        norm2_(add<Norm>(site / "norm2")),
        conv1_(add<Convolution>(site / "conv1")),
        conv2_(add<Convolution>(site / "conv2")),
        shortcut_(site.weights.has("conv_out.weight") ? add<Convolution>(site / "conv_out") : nullptr) {}

  at::Tensor forward(const at::Tensor& x) const override {
    at::Tensor h = conv1_->filter(norm1_->with_silu(x));
    h = norm2_->with_silu(h, conv1_->bias());
    h = conv2_->forward(h);
    return tapped(h.add_(shortcut_ ? shortcut_->forward(x) : x));
  }

 private:
  std::shared_ptr<Norm> norm1_, norm2_;
  std::shared_ptr<Convolution> conv1_, conv2_, shortcut_;
};

/// One head over all the pixels.
class Attention : public Layer {
 public:
  explicit Attention(const Site& site)
      : Layer(site),
        norm_(add<Norm>(site / "norm")),
        query_(add<Convolution>(site / "q")),
        key_(add<Convolution>(site / "k")),
        value_(add<Convolution>(site / "v")),
        out_(add<Convolution>(site / "proj_out")) {}

  at::Tensor forward(const at::Tensor& x) const override {
    const at::Tensor h = norm_->forward(x);
    const auto tokens = [&](const auto& layer) { return layer->forward(h).flatten(2).transpose(1, 2).unsqueeze(1); };
    const at::Tensor mixed = at::scaled_dot_product_attention(tokens(query_), tokens(key_), tokens(value_));
    return tapped(out_->forward(mixed.squeeze(1).transpose(1, 2).reshape(x.sizes())).add_(x));
  }

 private:
  std::shared_ptr<Layer> norm_, query_, key_, value_, out_;
};

class Downsample : public Layer {
 public:
  explicit Downsample(const Site& site)
      : Layer(site),
        conv_(add<Convolution>(site / "conv", ConvolutionOptions{.stride = 2, .padding = Padding::kZerosAfter})) {}

  at::Tensor forward(const at::Tensor& x) const override { return tapped(conv_->forward(x)); }

 private:
  std::shared_ptr<Layer> conv_;
};

class Upsample : public Layer {
 public:
  explicit Upsample(const Site& site) : Layer(site), conv_(add<Convolution>(site / "conv")) {}

  at::Tensor forward(const at::Tensor& x) const override { return tapped(conv_->forward(doubled(x))); }

 private:
  std::shared_ptr<Layer> conv_;
};

}  // namespace

std::shared_ptr<Layer> make_block(const Site& site, weights::codeformer::Kind kind) {
  using enum weights::codeformer::Kind;
  switch (kind) {
    case kResidual:
      return std::make_shared<Residual>(site);
    case kAttention:
      return std::make_shared<Attention>(site);
    case kDown:
      return std::make_shared<Downsample>(site);
    case kUp:
      return std::make_shared<Upsample>(site);
    case kNorm:
      return std::make_shared<Norm>(site);
    case kConv:
      break;
  }
  return std::make_shared<Convolution>(site);
}

Fusion::Fusion(const Site& site) : Part(site), merge_(add<Residual>(site / "encode_enc")) {
  const auto two_convolutions = [&](const Site& pair) {
    return Layers{add<Convolution>(pair / "0", ConvolutionOptions{.slope = 0.2}), add<Convolution>(pair / "2")};
  };
  scale_ = two_convolutions(site / "scale");
  shift_ = two_convolutions(site / "shift");
}

at::Tensor Fusion::forward(const at::Tensor& encoded, const at::Tensor& generated, double fidelity) const {
  const at::Tensor merged = merge_->forward(at::cat({encoded, generated}, 1));
  const at::Tensor change = forward_all(shift_, merged).addcmul_(generated, forward_all(scale_, merged));
  return tapped(generated.add(change, fidelity));
}

}  // namespace gan::models::codeformer
