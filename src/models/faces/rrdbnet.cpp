#include "models/faces/rrdbnet.h"

#include <ATen/ops/pixel_unshuffle.h>

#include "base/text.h"
#include "ops/dense_block.h"
#include "weights/fixed/face_plans.h"

namespace gan::models {
namespace {

constexpr double kResidualGain = 0.2, kDenseSlope = 0.2;
const ConvolutionOptions kActivated{.slope = kDenseSlope};
const ConvolutionOptions kDoubling{.slope = kDenseSlope, .geometry = {.doubled = true}};

}  // namespace

class Rrdb : public Part {
 public:
  explicit Rrdb(const Site& site) : Part(site) {
    for (int i = 1; i <= weights::rrdbnet::kBlocksInGroup; ++i)
      blocks_.push_back(add<DenseBlock>(site / concat("rdb", i)));
  }

  at::Tensor forward(const at::Tensor& x, const std::optional<at::Tensor>& mask) const {
    at::Tensor branch = x;
    for (const auto& block : blocks_) branch = block->forward(branch, mask);
    return hooked(x.add(branch, kResidualGain));
  }

 private:
  class DenseBlock : public Part {
   public:
    explicit DenseBlock(const Site& site) : Part(site) {
      for (int i = 1; i <= weights::rrdbnet::kConvsInBlock; ++i) {
        const Site conv = site / concat("conv", i);
        weights_.push_back(
            register_buffer(concat("weight", i), conv.get("weight").contiguous(at::MemoryFormat::ChannelsLast)));
        biases_.push_back(keep(conv, "bias"));
      }
    }

    at::Tensor forward(const at::Tensor& x, const std::optional<at::Tensor>& mask) const {
      return hooked(ops::dense_block(x, weights_, biases_, kDenseSlope, kResidualGain, mask));
    }

   private:
    std::vector<at::Tensor> weights_, biases_;
  };

  std::vector<std::shared_ptr<DenseBlock>> blocks_;
};

RrdbNet::RrdbNet(const Site& root)
    : Part(root),
      first_(add<Convolution>(root / "conv_first")),
      after_trunk_(add<Convolution>(root / "conv_body")),
      head_{add<Convolution>(root / "conv_up1", kDoubling), add<Convolution>(root / "conv_up2", kDoubling),
            add<Convolution>(root / "conv_hr", kActivated), add<Convolution>(root / "conv_last")} {
  for (int i = 0; i < weights::rrdbnet::kGroups; ++i) trunk_.push_back(add<Rrdb>(root / concat("body.", i)));
}

at::Tensor RrdbNet::forward(const at::Tensor& pictures, const std::optional<at::Tensor>& mask) const {
  const at::Tensor x = first_->forward(at::pixel_unshuffle(pictures, 2));
  std::optional<at::Tensor> halved;
  if (mask) {
    halved = mask->slice(2, 0, std::nullopt, 2).slice(3, 0, std::nullopt, 2).contiguous();
    x.mul_(*halved);
  }
  at::Tensor branch = x;
  for (const auto& group : trunk_) branch = group->forward(branch, halved);
  return forward_all(head_, x.add(after_trunk_->forward(branch)));
}

}  // namespace gan::models
