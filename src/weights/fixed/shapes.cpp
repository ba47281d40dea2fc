// The name and shape of every tensor of each fixed network.
#include <span>

#include <algorithm>

#include "base/text.h"
#include "weights/checks.h"
#include "weights/fixed/face_plans.h"
#include "weights/fixed/feature_plans.h"
#include "weights/fixed/upscaler_plan.h"

namespace gan::weights {
namespace {

/// Adds layers to a table, under a prefix.
class Scope {
 public:
  explicit Scope(Shapes& shapes, std::string prefix = "") : shapes_(&shapes), prefix_(std::move(prefix)) {}

  template <typename... Parts>
  Scope operator()(const Parts&... name) const {
    return Scope(*shapes_, concat(prefix_, name..., "."));
  }

  void tensor(const std::string& name, std::vector<int64_t> shape) const {
    (*shapes_)[prefix_ + name] = std::move(shape);
  }

  void bare_conv(int64_t kernel, int64_t in, int64_t out) const { tensor("weight", {out, in, kernel, kernel}); }

  void conv(int64_t kernel, int64_t in, int64_t out) const {
    bare_conv(kernel, in, out);
    tensor("bias", {out});
  }

  void linear(int64_t in, int64_t out) const {
    tensor("weight", {out, in});
    tensor("bias", {out});
  }

  void norm(int64_t channels) const {
    for (const char* name : {"weight", "bias"}) tensor(name, {channels});
  }

  void batch_norm(int64_t channels) const {
    for (const char* name : {"weight", "bias", "running_mean", "running_var"}) tensor(name, {channels});
  }

  void conv_and_batch_norm(int64_t kernel, int64_t in, int64_t out) const {
    (*this)(0).bare_conv(kernel, in, out);
    (*this)(1).batch_norm(out);
  }

 private:
  Shapes* shapes_;
  std::string prefix_;
};

void add_residual(const Scope& block, int64_t in, int64_t out) {
  block("norm1").norm(in);
  block("conv1").conv(3, in, out);
  block("norm2").norm(out);
  block("conv2").conv(3, out, out);
  if (in != out) block("conv_out").conv(1, in, out);
}

void add_chain(const Scope& chain, std::span<const codeformer::Block> blocks, int64_t in) {
  for (int index = 0; const auto& [kind, out, skip] : blocks) {
    const Scope block = chain("blocks.", index++);
    switch (kind) {
      case codeformer::kConv:
        block.conv(3, in, out);
        break;
      case codeformer::kResidual:
        add_residual(block, in, out);
        break;
      case codeformer::kAttention:
        block("norm").norm(in);
        for (const char* name : {"q", "k", "v", "proj_out"}) block(name).conv(1, in, out);
        break;
      case codeformer::kDown:
      case codeformer::kUp:
        block("conv").conv(3, in, out);
        break;
      case codeformer::kNorm:
        block.norm(in);
    }
    in = out;
  }
}

void add_transformer(const Scope& root, int64_t codes) {
  using codeformer::kFeatures;
  root.tensor("position_emb", {codeformer::kTokens, kFeatures});
  root("feat_emb").linear(codeformer::kLatent, kFeatures);
  for (int index = 0; index < codeformer::kTransformerLayers; ++index) {
    const Scope layer = root("ft_layers.", index);
    layer("norm1").norm(kFeatures);
    layer.tensor("self_attn.in_proj_weight", {3 * kFeatures, kFeatures});
    layer.tensor("self_attn.in_proj_bias", {3 * kFeatures});
    layer("self_attn.out_proj").linear(kFeatures, kFeatures);
    layer("norm2").norm(kFeatures);
    layer("linear1").linear(kFeatures, 2 * kFeatures);
    layer("linear2").linear(2 * kFeatures, kFeatures);
  }
  root("idx_pred_layer.0").norm(kFeatures);
  root.tensor("idx_pred_layer.1.weight", {codes, kFeatures});
  root.tensor("quantize.embedding.weight", {codes, codeformer::kLatent});
}

void add_codeformer(const Scope& root, FixedNetwork variant) {
  add_chain(root("encoder"), codeformer::kEncoder, 3);
  add_transformer(root, codeformer::code_count(variant));
  add_chain(root("generator"), codeformer::kGenerator, codeformer::kLatent);
  for (const auto& [kind, channels, skip] : codeformer::kGenerator) {
    if (!codeformer::has_fusion(variant, skip)) continue;
    const Scope fusion = root("fuse_convs_dict.", skip);
    add_residual(fusion("encode_enc"), 2 * channels, channels);
    for (const char* name : {"scale.0", "scale.2", "shift.0", "shift.2"}) fusion(name).conv(3, channels, channels);
  }
}

void add_resnet(const Scope& body) {
  int64_t in = 64;
  body("conv1").bare_conv(7, 3, in);
  body("bn1").batch_norm(in);
  for (size_t layer = 0; layer < retinaface::kResNetBlocks.size(); ++layer) {
    const int64_t width = 64 << layer;
    for (int index = 0; index < retinaface::kResNetBlocks[layer]; ++index) {
      const Scope block = body("layer", layer + 1, ".", index);
      block("conv1").bare_conv(1, in, width);
      block("bn1").batch_norm(width);
      block("conv2").bare_conv(3, width, width);
      block("bn2").batch_norm(width);
      block("conv3").bare_conv(1, width, 4 * width);
      block("bn3").batch_norm(4 * width);
      if (index == 0) block("downsample").conv_and_batch_norm(1, in, 4 * width);
      in = 4 * width;
    }
  }
}

void add_mobilenet(const Scope& body) {
  int64_t in = 8;
  body("stage1.0").conv_and_batch_norm(3, 3, in);
  for (const retinaface::MobileUnit& plan : retinaface::kMobileUnits) {
    const Scope unit = body("stage", plan.stage, ".", plan.index);
    unit.conv_and_batch_norm(3, 1, in);
    unit(3).bare_conv(1, in, plan.channels);
    unit(4).batch_norm(plan.channels);
    in = plan.channels;
  }
}

/// Adds RetinaFace's FPN, SSH modules and heads. `finest` is the channels of the backbone's first output; they double
/// from level to level.
void add_pyramid(const Scope& root, int64_t finest, int64_t width) {
  for (const char* name : {"fpn.merge1", "fpn.merge2"}) root(name).conv_and_batch_norm(3, width, width);
  for (int level = 0; level < retinaface::kLevels; ++level) {
    root("fpn.output", level + 1).conv_and_batch_norm(1, finest << level, width);
    const Scope context = root("ssh", level + 1);
    context("conv3X3").conv_and_batch_norm(3, width, width / 2);
    context("conv5X5_1").conv_and_batch_norm(3, width, width / 4);
    for (const char* name : {"conv5X5_2", "conv7X7_2", "conv7x7_3"}) {
      context(name).conv_and_batch_norm(3, width / 4, width / 4);
    }
    root("ClassHead.", level, ".conv1x1").conv(1, width, retinaface::kAnchors * 2);
    root("BboxHead.", level, ".conv1x1").conv(1, width, retinaface::kAnchors * 4);
    root("LandmarkHead.", level, ".conv1x1").conv(1, width, retinaface::kAnchors * 10);
  }
}

void add_parsenet(const Scope& root) {
  using parsenet::kChannels;
  const auto add_block = [](const Scope& block, int64_t in, int64_t out, bool resamples) {
    block("conv1.conv2d").bare_conv(3, in, out);
    block("conv2.conv2d").bare_conv(3, out, out);
    for (const char* unit : {"conv1", "conv2"}) block(unit, ".norm.norm").batch_norm(out);
    if (resamples) block("shortcut_func.conv2d").conv(3, in, out);
  };
  root("encoder.0.conv2d").conv(3, 3, kChannels.front());
  for (int i = 0; i < parsenet::kHalvings; ++i) {
    add_block(root("encoder.", i + 1), kChannels[i], kChannels[i + 1], true);
    add_block(root("decoder.", parsenet::kHalvings - 1 - i), kChannels[i + 1], kChannels[i], true);
  }
  for (int i = 0; i < parsenet::kBodyBlocks; ++i)
    add_block(root("body.", i), kChannels.back(), kChannels.back(), false);
  root("out_mask_conv.conv2d").conv(3, kChannels.front(), parsenet::kClasses);
  root("out_img_conv.conv2d").conv(3, kChannels.front(), 3);
}

void add_rrdbnet(const Scope& root, const UpscalerPlan& plan) {
  constexpr int64_t kWidth = 64;
  constexpr int64_t kGrowth = 32;
  root("conv_first").conv(3, 3 * plan.fold() * plan.fold(), kWidth);
  for (int group = 0; group < plan.depth; ++group) {
    for (int block = 1; block <= rrdbnet::kBlocksInGroup; ++block) {
      for (int conv = 1; conv <= rrdbnet::kConvsInBlock; ++conv) {
        root("body.", group, ".rdb", block, ".conv", conv)
            .conv(3, kWidth + kGrowth * (conv - 1), conv == rrdbnet::kConvsInBlock ? kWidth : kGrowth);
      }
    }
  }
  for (const char* name : {"conv_body", "conv_up1", "conv_up2", "conv_hr"}) root(name).conv(3, kWidth, kWidth);
  root("conv_last").conv(3, kWidth, 3);
}

void add_srvgg(const Scope& root, const UpscalerPlan& plan) {
  for (int64_t layer = 0; layer <= plan.depth; ++layer) {
    root("body.", 2 * layer).conv(3, layer == 0 ? 3 : plan.width, plan.width);
    root("body.", 2 * layer + 1).tensor("weight", {plan.width});
  }
  root("body.", 2 * plan.depth + 2).conv(3, plan.width, 3 * plan.scale * plan.scale);
}

void add_vgg16(const Scope& root, bool with_classifier) {
  int64_t in = 3;
  for (const auto& [first, convolutions, channels] : vgg16::kStages) {
    for (int i = 0; i < convolutions; ++i, in = channels) root("features.", first + 2 * i).conv(3, in, channels);
  }
  if (!with_classifier) return;
  constexpr int64_t kLastSide = vgg16::kSide >> vgg16::kStages.size();
  root("classifier.0").linear(in * kLastSide * kLastSide, vgg16::kFeatures);
  root("classifier.3").linear(vgg16::kFeatures, vgg16::kFeatures);
}

void add_lpips_heads(const Scope& root) {
  for (int index = 0; const vgg16::Stage& stage : vgg16::kStages) {
    root("lin", index++, ".model.1").bare_conv(1, stage.channels, 1);
  }
}

void add_inception(const Scope& root) {
  const auto add = [&](const inception::Unit& unit) {
    root(unit.name, ".conv").tensor("weight", {unit.out, unit.in, unit.height, unit.width});
    root(unit.name, ".bn").batch_norm(unit.out);
  };
  for (const inception::Block& block : inception::blocks()) {
    for (const inception::Branch& branch : block.branches) {
      std::ranges::for_each(branch.units, add);
      std::ranges::for_each(branch.forks, add);
    }
  }
  root("fc").linear(inception::kFeatures, inception::kClasses);
}

}  // namespace

Shapes tensor_shapes(FixedNetwork network, const checkpoint::Arrays& tensors) {
  Shapes shapes;
  const Scope root(shapes);
  switch (network) {
    case FixedNetwork::kRestoration:
    case FixedNetwork::kColorization:
    case FixedNetwork::kInpainting:
      add_codeformer(root, network);
      break;
    case FixedNetwork::kResNetDetector:
      add_resnet(root("body"));
      add_pyramid(root, 512, 256);
      break;
    case FixedNetwork::kMobileDetector:
      add_mobilenet(root("body"));
      add_pyramid(root, 64, 64);
      break;
    case FixedNetwork::kParser:
      add_parsenet(root);
      break;
    case FixedNetwork::kUpsampler:
    case FixedNetwork::kRrdbNetX4:
      add_rrdbnet(root, upscaler_plan(network, tensors));
      break;
    case FixedNetwork::kSrvggNet:
      add_srvgg(root, upscaler_plan(network, tensors));
      break;
    case FixedNetwork::kVgg16Trunk:
    case FixedNetwork::kVgg16:
      add_vgg16(root, network == FixedNetwork::kVgg16);
      break;
    case FixedNetwork::kLpipsHeads:
      add_lpips_heads(root);
      break;
    case FixedNetwork::kInception:
      add_inception(root);
  }
  return shapes;
}

}  // namespace gan::weights
