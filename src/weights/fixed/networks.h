// The networks that have one fixed architecture each: those that restore faces, enlarge pictures and compare them.
// Only an upscaler's depth and scale vary, and its tensors say those.
#pragma once

#include <array>
#include <string_view>

namespace gan::weights {

enum class FixedNetwork {
  kRestoration,
  kColorization,
  kInpainting,
  kResNetDetector,
  kMobileDetector,
  kParser,
  kUpsampler,
  kRrdbNetX4,
  kSrvggNet,
  kVgg16Trunk,
  kVgg16,
  kLpipsHeads,
  kInception
};

constexpr bool is_upscaler(FixedNetwork network) {
  using enum FixedNetwork;
  return network == kUpsampler || network == kRrdbNetX4 || network == kSrvggNet;
}

struct FixedNetworkNames {
  FixedNetwork network;
  std::string_view family, variant;  ///< its names in model.json
  std::string_view title;            ///< its name in messages
  std::string_view file;             ///< its name in the catalogue and in --weights-dir
  std::string_view folder = {};      ///< where CodeFormer's own code keeps the file
  std::string_view other_file = {};  ///< a second name under which it is published

  /// A command that uses it.
  constexpr std::string_view command() const {
    return folder.empty() ? "metrics" : is_upscaler(network) ? "upscale" : "restore";
  }
};

inline constexpr auto kFixedNetworks = std::to_array<FixedNetworkNames>({
    {FixedNetwork::kRestoration, "codeformer", "restoration", "CodeFormer for restoration", "codeformer.pth",
     "CodeFormer"},
    {FixedNetwork::kColorization, "codeformer", "colorization", "CodeFormer for colorization",
     "codeformer_colorization.pth", "CodeFormer"},
    {FixedNetwork::kInpainting, "codeformer", "inpainting", "CodeFormer for inpainting", "codeformer_inpainting.pth",
     "CodeFormer"},
    {FixedNetwork::kResNetDetector, "retinaface", "resnet50", "RetinaFace ResNet-50", "detection_Resnet50_Final.pth",
     "facelib"},
    {FixedNetwork::kMobileDetector, "retinaface", "mobile0.25", "RetinaFace mobile0.25",
     "detection_mobilenet0.25_Final.pth", "facelib"},
    {FixedNetwork::kParser, "parsenet", "512", "ParseNet", "parsing_parsenet.pth", "facelib"},
    {FixedNetwork::kUpsampler, "rrdbnet", "x2", "Real-ESRGAN x2", "RealESRGAN_x2plus.pth", "realesrgan"},
    {FixedNetwork::kRrdbNetX4, "rrdbnet", "x4", "Real-ESRGAN x4", "RealESRGAN_x4plus.pth", "realesrgan"},
    {FixedNetwork::kSrvggNet, "srvgg", "compact", "Real-ESRGAN's compact network", "realesr-general-x4v3.pth",
     "realesrgan"},
    {FixedNetwork::kVgg16Trunk, "vgg16", "trunk", "VGG16's trunk", "vgg16.safetensors", "", "vgg16-397923af.pth"},
    {FixedNetwork::kVgg16, "vgg16", "classifier", "VGG16 with its classifier", "vgg16.safetensors", "",
     "vgg16-397923af.pth"},
    {FixedNetwork::kLpipsHeads, "lpips", "vgg", "LPIPS's heads for VGG16", "lpips_vgg.pth", "", "vgg.pth"},
    {FixedNetwork::kInception, "inception", "2015-12-05", "Inception-2015", "pt_inception-2015-12-05-6726825d.pth", "",
     "weights-inception-2015-12-05-6726825d.pth"},
});

constexpr const FixedNetworkNames& names_of(FixedNetwork network) {
  return kFixedNetworks.at(static_cast<size_t>(network));
}

}  // namespace gan::weights
