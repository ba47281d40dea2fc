#include "models/faces/parsenet.h"

#include "base/text.h"
#include "weights/fixed/face_plans.h"

namespace gan::models {
namespace {

enum class Resampling { kNone, kDown, kUp };

ops::ConvGeometry mirrored(bool halved = false, bool doubled = false) {
  return {halved ? 2 : 1, ops::Border::kReflection, doubled};
}

class Block : public Layer {
 public:
  Block(const Site& site, Resampling resampling) : Layer(site) {
    const bool down = resampling == Resampling::kDown;
    const bool up = resampling == Resampling::kUp;
    const auto normed = [&](const Site& unit, double slope, const ops::ConvGeometry& geometry) {
      return add<Convolution>(unit / "conv2d", ConvolutionOptions{unit / "norm.norm", slope, geometry});
    };
    first_ = normed(site / "conv1", 0.2, mirrored(false, up));
    second_ = normed(site / "conv2", 1, mirrored(down));
    if (down || up) {
      shortcut_ = {add<Convolution>(site / "shortcut_func.conv2d", ConvolutionOptions{.geometry = mirrored(down, up)})};
    }
  }

  at::Tensor forward(const at::Tensor& x) const override {
    return hooked(second_->with({first_->forward(x)}, {.base = forward_all(shortcut_, x)}).map);
  }

 private:
  std::shared_ptr<Convolution> first_, second_;
  Layers shortcut_;
};

const ConvolutionOptions kPlain{.geometry = mirrored()};

}  // namespace

ParseNet::ParseNet(const Site& root) : Layer(root), encoder_{add<Convolution>(root / "encoder.0.conv2d", kPlain)} {
  for (int i = 0; i < weights::parsenet::kHalvings; ++i) {
    encoder_.push_back(add<Block>(root / concat("encoder.", i + 1), Resampling::kDown));
    decoder_.push_back(add<Block>(root / concat("decoder.", i), Resampling::kUp));
  }
  for (int i = 0; i < weights::parsenet::kBodyBlocks; ++i) {
    body_.push_back(add<Block>(root / concat("body.", i), Resampling::kNone));
  }
  decoder_.push_back(add<Convolution>(root / "out_mask_conv.conv2d", kPlain));
}

at::Tensor ParseNet::forward(const at::Tensor& faces) const {
  const at::Tensor encoded = forward_all(encoder_, faces);
  return forward_all(decoder_, encoded.add(forward_all(body_, encoded)));
}

}  // namespace gan::models
