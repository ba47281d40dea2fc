#include "models/faces/retinaface.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/upsample_nearest2d.h>

#include "base/text.h"

namespace gan::models {
namespace {

constexpr double kMobileSlope = 0.1;

/// A convolution under `.0` with its batch norm under `.1`.
class Unit : public Layer {
 public:
  explicit Unit(const Site& site, double slope = 1, int64_t stride = 1)
      : Layer(site), conv_(add<Convolution>(site / "0", ConvolutionOptions{site / "1", slope, {stride}})) {}

  at::Tensor forward(const at::Tensor& x) const override { return hooked(conv_->forward(x)); }

 private:
  std::shared_ptr<Layer> conv_;
};

class MaxPool : public Layer {
 public:
  explicit MaxPool(const Site& site) : Layer(site) {}

  at::Tensor forward(const at::Tensor& x) const override { return hooked(at::max_pool2d(x, 3, 2, 1)); }
};

class Bottleneck : public Layer {
 public:
  Bottleneck(const Site& site, int64_t stride)
      : Layer(site),
        branch_{add<Convolution>(site / "conv1", ConvolutionOptions{site / "bn1", 0}),
                add<Convolution>(site / "conv2", ConvolutionOptions{site / "bn2", 0, {stride}})},
        last_(add<Convolution>(site / "conv3", ConvolutionOptions{site / "bn3"})) {
    if (site.weights.has("downsample.0.weight")) shortcut_ = {add<Unit>(site / "downsample", 1, stride)};
  }

  at::Tensor forward(const at::Tensor& x) const override {
    return hooked(last_->with({forward_all(branch_, x)}, {.base = forward_all(shortcut_, x)}).map.relu_());
  }

 private:
  Layers branch_, shortcut_;
  std::shared_ptr<Convolution> last_;
};

/// Looks at 3x3, 5x5 and 7x7 cells side by side.
class Context : public Layer {
 public:
  Context(const Site& site, double slope)
      : Layer(site),
        near_(add<Unit>(site / "conv3X3", 0)),
        stem_(add<Unit>(site / "conv5X5_1", slope)),
        middle_(add<Unit>(site / "conv5X5_2", 0)),
        far_{add<Unit>(site / "conv7X7_2", slope), add<Unit>(site / "conv7x7_3", 0)} {}

  at::Tensor forward(const at::Tensor& x) const override {
    const at::Tensor stem = stem_->forward(x);
    return hooked(at::cat({near_->forward(x), middle_->forward(stem), forward_all(far_, stem)}, 1));
  }

 private:
  std::shared_ptr<Layer> near_, stem_, middle_;
  Layers far_;
};

}  // namespace

RetinaFace::RetinaFace(const Site& root)
    : Part(root),
      mean_colour_(
          register_buffer("mean_colour", at::tensor({104.0F, 117.0F, 123.0F}).view({3, 1, 1}).to(root.options))) {
  const bool mobile = root.weights.has("body.stage1.0.0.weight");
  if (mobile) {
    add_mobilenet(root / "body");
  } else {
    add_resnet(root / "body");
  }
  const double slope = mobile ? kMobileSlope : 0;
  for (int index = 0; Level& level : levels_) {
    level.boxes = add<Convolution>(root / concat("BboxHead.", index, ".conv1x1"));
    level.classes = add<Convolution>(root / concat("ClassHead.", index, ".conv1x1"));
    level.landmarks = add<Convolution>(root / concat("LandmarkHead.", index, ".conv1x1"));
    ++index;
    level.lateral = add<Unit>(root / concat("fpn.output", index), slope);
    if (index < weights::retinaface::kLevels) level.merge = add<Unit>(root / concat("fpn.merge", index), slope);
    level.context = add<Context>(root / concat("ssh", index), slope);
  }
}

void RetinaFace::add_resnet(const Site& body) {
  levels_[0].backbone = {add<Convolution>(body / "conv1", ConvolutionOptions{body / "bn1", 0, {2}}),
                         add<MaxPool>(body / "maxpool")};
  for (int layer = 0; layer < std::ssize(weights::retinaface::kResNetBlocks); ++layer) {
    for (int index = 0; index < weights::retinaface::kResNetBlocks[layer]; ++index) {
      levels_[std::max(layer - 1, 0)].backbone.push_back(
          add<Bottleneck>(body / concat("layer", layer + 1, ".", index), layer > 0 && index == 0 ? 2 : 1));
    }
  }
}

void RetinaFace::add_mobilenet(const Site& body) {
  levels_[0].backbone = {add<Unit>(body / "stage1.0", kMobileSlope, 2)};
  for (const weights::retinaface::MobileUnit& unit : weights::retinaface::kMobileUnits) {
    const Site site = body / concat("stage", unit.stage, ".", unit.index);
    Layers& layers = levels_[unit.stage - 1].backbone;
    layers.push_back(add<Convolution>(site / "0", ConvolutionOptions{site / "1", kMobileSlope, {unit.stride}}));
    layers.push_back(add<Convolution>(site / "3", ConvolutionOptions{site / "4", kMobileSlope}));
  }
}

at::Tensor RetinaFace::forward(const at::Tensor& pictures) const {
  std::vector<at::Tensor> maps;
  at::Tensor x = pictures.flip(1).to(mean_colour_.options()).sub(mean_colour_);  // It was trained on B, G, R.
  for (const Level& level : levels_) {
    x = forward_all(level.backbone, x);
    maps.push_back(level.lateral->forward(x));
  }
  for (int index = weights::retinaface::kLevels - 2; index >= 0; --index) {
    const at::Tensor coarser = at::upsample_nearest2d(maps[index + 1], maps[index].sizes().slice(2));
    maps[index] = levels_[index].merge->forward(maps[index].add(coarser));
  }
  std::vector<at::Tensor> anchors;
  for (const Level& level : levels_) {
    const at::Tensor features = level.context->forward(maps[anchors.size()]);
    const auto rows = [&](const std::shared_ptr<Layer>& head, int64_t values) {
      return head->forward(features).permute({0, 2, 3, 1}).reshape({features.size(0), -1, values}).to(at::kFloat);
    };
    const at::Tensor score = rows(level.classes, 2).softmax(2).narrow(2, 1, 1);
    anchors.push_back(at::cat({rows(level.boxes, 4), score, rows(level.landmarks, 10)}, 2));
  }
  return at::cat(anchors, 1);
}

}  // namespace gan::models
