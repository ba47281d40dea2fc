#include "models/faces/rrdbnet.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/pixel_unshuffle.h>

#include "base/text.h"
#include "weights/faces/plans.h"

namespace gan::models {
namespace {

constexpr double kResidualGain = 0.2;
const ConvolutionOptions kActivated{.slope = 0.2};
const ConvolutionOptions kDoubling{.slope = 0.2, .geometry = {.doubled = true}};

/// Each convolution sees the input and the results of all before it.
class DenseBlock : public Layer {
 public:
  explicit DenseBlock(const Site& site)
      : Layer(site), last_(add<Convolution>(site / concat("conv", weights::rrdbnet::kConvsInBlock))) {
    for (int i = 1; i < weights::rrdbnet::kConvsInBlock; ++i)
      growing_.push_back(add<Convolution>(site / concat("conv", i), kActivated));
  }

  at::Tensor forward(const at::Tensor& x) const override {
    at::Tensor seen = x;
    for (const auto& layer : growing_) seen = at::cat({seen, layer->forward(seen)}, 1);
    return hooked(last_->with({seen}, {.gain = kResidualGain, .base = x}).map);
  }

 private:
  Layers growing_;
  std::shared_ptr<Convolution> last_;
};

class Rrdb : public Layer {
 public:
  explicit Rrdb(const Site& site) : Layer(site) {
    for (int i = 1; i <= weights::rrdbnet::kBlocksInGroup; ++i)
      blocks_.push_back(add<DenseBlock>(site / concat("rdb", i)));
  }

  at::Tensor forward(const at::Tensor& x) const override {
    return hooked(x.add(forward_all(blocks_, x), kResidualGain));
  }

 private:
  Layers blocks_;
};

}  // namespace

RrdbNet::RrdbNet(const Site& root)
    : Layer(root),
      first_(add<Convolution>(root / "conv_first")),
      last_{add<Convolution>(root / "conv_up1", kDoubling), add<Convolution>(root / "conv_up2", kDoubling),
            add<Convolution>(root / "conv_hr", kActivated), add<Convolution>(root / "conv_last")} {
  for (int i = 0; i < weights::rrdbnet::kGroups; ++i) body_.push_back(add<Rrdb>(root / concat("body.", i)));
  body_.push_back(add<Convolution>(root / "conv_body"));
}

at::Tensor RrdbNet::forward(const at::Tensor& pictures) const {
  const at::Tensor x = first_->forward(at::pixel_unshuffle(pictures, 2));
  return forward_all(last_, x.add(forward_all(body_, x)));
}

}  // namespace gan::models
