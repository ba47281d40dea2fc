#include "weights_convert/family.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "checkpoint/content_error.h"

namespace gan::convert {
namespace {

using checkpoint::ContentError;

struct Telltale {
  std::string_view family, part_of_name;
};

/// Tensor names that mark an unsupported family. The order matters, since StyleGAN1 was also grown progressively.
constexpr auto kOtherFamilies = std::to_array<Telltale>({
    {"EG3D", "backbone.synthesis."},
    {"StyleGAN-XL", "mapping.embed_proj."},
    {"GFPGAN's face restorer", "style_conv1.bias"},
    {"StyleGAN1", "g_synthesis.blocks."},
    {"StyleGAN1", "progression.0."},
    {"StyleGAN1", "StyleMod"},
    {"StyleGAN2 with progressive growing (ToRGB_lod, configs B to D)", "ToRGB_lod"},
    {"a conditional StyleGAN2 from before ADA (LabelConcat)", "LabelConcat"},
});

constexpr int kFirstVersionOfStyleGan2 = 4;

ContentError unsupported(std::string_view family) {
  return ContentError("this model is ", family, ", which is not supported by this version of gan-generate. ",
                      "Use a checkpoint of StyleGAN2 (config E or F), StyleGAN2-ADA or StyleGAN3.");
}

ContentError unfinished(std::string_view stage) {
  return ContentError("this is CodeFormer after training ", stage, ". Use the weights of stage 3: put codeformer.pth ",
                      "in this file's place, or leave out --weights-dir to have it downloaded.");
}

bool has_tensor(const Network& network, std::string_view part_of_name) {
  return std::ranges::any_of(network.tensors,
                             [&](const auto& tensor) { return tensor.first.find(part_of_name) != std::string::npos; });
}

}  // namespace

std::optional<weights::FixedNetwork> which_fixed_network(const Network& network) {
  using enum weights::FixedNetwork;
  const auto has = [&](const char* name) { return network.tensors.contains(name); };
  if (has("quantize.embedding.weight") && has("generator.blocks.0.weight") && !has("position_emb")) {
    throw unfinished("stage 1 of 3, which is only its autoencoder (VQGAN)");
  }
  if (has("position_emb") && has("quantize.embedding.weight")) {
    if (!has_tensor(network, "fuse_convs_dict.")) {
      throw unfinished("stage 2 of 3, which lacks the fusion layers (fuse_convs_dict)");
    }
    return has_tensor(network, "fuse_convs_dict.256.") ? kRestoration : kColorization;
  }
  if (has("ssh1.conv3X3.0.weight")) return has_tensor(network, "body.stage1.") ? kMobileDetector : kResNetDetector;
  if (has("out_mask_conv.conv2d.weight")) return kParser;
  if (has("body.0.rdb1.conv1.weight")) return kUpsampler;
  if (has("body.0.bias") && has("body.1.weight") && !has("body.1.bias")) return kSrvggNet;
  if (has("features.0.weight") && has("features.2.weight")) {
    return has("classifier.0.weight") || has("pre_logits.fc1.weight") ? kVgg16 : kVgg16Trunk;
  }
  if (has("lin0.model.1.weight")) return kLpipsHeads;
  if (has("Mixed_7c.branch1x1.conv.weight")) return kInception;
  return std::nullopt;
}

Dialect which_generator(const Network& network) {
  if (network.tensorflow != nullptr && network.tensorflow->entry("version").number() < kFirstVersionOfStyleGan2) {
    throw unsupported("StyleGAN1");
  }
  for (const auto& [family, part_of_name] : kOtherFamilies) {
    if (has_tensor(network, part_of_name)) throw unsupported(family);
  }
  const auto has = [&](const char* name) { return network.tensors.contains(name); };
  if (network.tensorflow) return Dialect::kTensorFlow;
  if (has("synthesis.input.freqs")) return Dialect::kStyleGan3;
  if (has("synthesis.b4.const")) return Dialect::kNvidia;
  if ((has("input.input") || has("constant_input.weight")) && has("to_rgb1.bias")) return Dialect::kRosinality;
  throw ContentError("this is not a StyleGAN2 or StyleGAN3 generator, nor one of CodeFormer's networks: it has ",
                     "tensors such as ", checkpoint::excerpt(network.tensors.begin()->first),
                     ". Use a StyleGAN checkpoint, or a file that CodeFormer's authors publish.");
}

}  // namespace gan::convert
