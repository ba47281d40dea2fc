#include "models/faces/parsenet.h"

#include "base/text.h"
#include "weights/faces/plans.h"

namespace gan::models {
namespace {

enum class Resampling { kNone, kDown, kUp };

ConvolutionOptions plain(int64_t stride = 1) { return {.stride = stride, .padding = Padding::kReflection}; }

class Block : public Layer {
 public:
  Block(const Site& site, Resampling resampling) : Layer(site), up_(resampling == Resampling::kUp) {
    const int64_t stride = resampling == Resampling::kDown ? 2 : 1;
    const auto normed = [&](const Site& unit, std::optional<double> slope, int64_t step) {
      return add<Convolution>(unit / "conv2d",
                              ConvolutionOptions{unit / "norm.norm", slope, step, Padding::kReflection});
    };
    branch_ = {normed(site / "conv1", 0.2, 1), normed(site / "conv2", std::nullopt, stride)};
    if (resampling != Resampling::kNone) shortcut_ = {add<Convolution>(site / "shortcut_func.conv2d", plain(stride))};
  }

  at::Tensor forward(const at::Tensor& x) const override {
    const at::Tensor input = up_ ? doubled(x) : x;
    const at::Tensor branch = forward_all(branch_, input);
    return tapped(branch.add_(forward_all(shortcut_, input)));
  }

 private:
  bool up_;
  Layers branch_, shortcut_;
};

}  // namespace

ParseNet::ParseNet(const Site& root) : Layer(root), encoder_{add<Convolution>(root / "encoder.0.conv2d", plain())} {
  for (int i = 0; i < weights::parsenet::kHalvings; ++i) {
    encoder_.push_back(add<Block>(root / concat("encoder.", i + 1), Resampling::kDown));
    decoder_.push_back(add<Block>(root / concat("decoder.", i), Resampling::kUp));
  }
  for (int i = 0; i < weights::parsenet::kBodyBlocks; ++i) {
    body_.push_back(add<Block>(root / concat("body.", i), Resampling::kNone));
  }
  decoder_.push_back(add<Convolution>(root / "out_mask_conv.conv2d", plain()));
}

at::Tensor ParseNet::forward(const at::Tensor& faces) const {
  const at::Tensor encoded = forward_all(encoder_, faces);
  return forward_all(decoder_, encoded.add(forward_all(body_, encoded)));
}

}  // namespace gan::models
