#include "models/upscalers/rrdbnet.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/pixel_unshuffle.h>

#include "base/text.h"
#include "ops/dense_block.h"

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

RrdbNet::RrdbNet(const Site& root, const weights::UpscalerPlan& plan)
    : Part(root),
      fold_(plan.fold()),
      first_(add<Convolution>(root / "conv_first")),
      after_trunk_(add<Convolution>(root / "conv_body")),
      head_{add<Convolution>(root / "conv_up1", kDoubling), add<Convolution>(root / "conv_up2", kDoubling),
            add<Convolution>(root / "conv_hr", kActivated), add<Convolution>(root / "conv_last")} {
  for (int i = 0; i < plan.depth; ++i) trunk_.push_back(add<Rrdb>(root / concat("body.", i)));
}

at::Tensor RrdbNet::forward(const at::Tensor& pictures, const std::optional<at::Tensor>& mask) const {
  const at::Tensor x = first_->forward(at::pixel_unshuffle(pictures, fold_));
  std::optional<at::Tensor> folded;
  if (mask) {
    folded = mask->slice(2, 0, std::nullopt, fold_).slice(3, 0, std::nullopt, fold_).contiguous();
    x.mul_(*folded);
  }
  at::Tensor branch = x;
  for (const auto& group : trunk_) branch = group->forward(branch, folded);
  return through_head(x.add(after_trunk_->forward(branch)));
}

// The head's maps have 16 times the trunk's pixels, and would set the peak of memory. It sees less than two of the
// trunk's rows each way, so it runs on bands that overlap by that much.
at::Tensor RrdbNet::through_head(const at::Tensor& x) const {
  constexpr int64_t kOverlap = 2, kFewestRows = 16, kScale = 4;
  const int64_t band_pixels = x.is_cpu() ? 1 << 15 : 1 << 17;  // Only a GPU needs large bands to be busy.
  const int64_t rows = std::max(band_pixels / (x.size(0) * x.size(3)), kFewestRows);
  std::vector<at::Tensor> bands;
  for (int64_t top = 0; top < x.size(2); top += rows) {
    const int64_t above = std::min(top, kOverlap);
    const at::Tensor band = forward_all(head_, x.slice(2, top - above, top + rows + kOverlap));
    bands.push_back(band.slice(2, kScale * above, kScale * (above + rows)));
  }
  return bands.size() == 1 ? bands.front() : at::cat(bands, 2);
}

}  // namespace gan::models
