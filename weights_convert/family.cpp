#include "weights_convert/family.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "containers/content_error.h"

namespace gan::convert {
namespace {

using containers::ContentError;
using containers::Value;

struct Telltale {
  std::string_view family;
  std::array<std::string_view, 2> parts_of_names;  ///< all must be there
};

/// Forks come before the networks that they contain or extend.
constexpr auto kOtherFamilies = std::to_array<Telltale>({
    {"EG3D", {"backbone.synthesis."}},
    {"StyleGAN-XL", {"mapping.embed_proj."}},
    {"StyleGAN1", {"g_synthesis.blocks."}},
    {"StyleGAN1", {"progression.0."}},
    {"StyleGAN2", {"synthesis.b4.const"}},
    {"StyleGAN2 (rosinality's format)", {"to_rgb1.bias"}},
});

ContentError unsupported(std::string_view family) {
  return ContentError("this model is ", family, ", which is not supported by this version of gan-generate. ",
                      "Use a StyleGAN3 checkpoint.");
}

bool has_tensor(const Network& network, std::string_view part_of_name) {
  return std::ranges::any_of(network.tensors,
                             [&](const auto& tensor) { return tensor.first.find(part_of_name) != std::string::npos; });
}

bool has_variable(const Value& network, std::string_view part_of_name) {
  constexpr size_t kLongestName = 100;
  return std::ranges::any_of(network.state().entry("variables").items(), [&](const Value* variable) {
    return variable->item(0).text().substr(0, kLongestName).find(part_of_name) != std::string_view::npos;
  });
}

}  // namespace

void refuse_tensorflow_networks(const Value& root) {
  const Value& network = root.items().empty() ? root : *root.items().back();
  if (!network.made_by("dnnlib", "Network")) return;
  const Value& synthesis = network.state().entry("components").entry("synthesis");
  const bool first = network.state().entry("version").number().value_or(0) < 4 || has_variable(synthesis, "StyleMod");
  throw unsupported(first ? "StyleGAN1" : "StyleGAN2 (TensorFlow format)");
}

std::optional<weights::FaceNetwork> which_face_network(const Network& network) {
  using enum weights::FaceNetwork;
  const auto has = [&](const char* name) { return network.tensors.contains(name); };
  if (has("position_emb") && has("quantize.embedding.weight")) {
    return has_tensor(network, "fuse_convs_dict.256.") ? kRestoration : kColorization;
  }
  if (has("ssh1.conv3X3.0.weight")) return has_tensor(network, "body.stage1.") ? kMobileDetector : kResNetDetector;
  if (has("out_mask_conv.conv2d.weight")) return kParser;
  if (has("body.0.rdb1.conv1.weight")) return kUpsampler;
  return std::nullopt;
}

void require_stylegan3(const Network& network) {
  for (const Telltale& telltale : kOtherFamilies) {
    const auto is_there = [&](std::string_view part) { return has_tensor(network, part); };
    if (std::ranges::all_of(telltale.parts_of_names, is_there)) throw unsupported(telltale.family);
  }
  if (!network.tensors.contains("synthesis.input.freqs")) {
    throw ContentError("this is not a StyleGAN3 generator, nor one of CodeFormer's networks: it has tensors such as ",
                       containers::excerpt(network.tensors.begin()->first),
                       ". Use a StyleGAN3 checkpoint, or a file that CodeFormer's authors publish.");
  }
}

}  // namespace gan::convert
