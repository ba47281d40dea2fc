// The networks of face restoration. Each has one fixed architecture.
#pragma once

#include <array>
#include <string_view>

namespace gan::weights {

enum class FaceNetwork {
  kRestoration,
  kColorization,
  kInpainting,
  kResNetDetector,
  kMobileDetector,
  kParser,
  kUpsampler
};

struct FaceNetworkNames {
  FaceNetwork network;
  std::string_view family, variant;  ///< its names in model.json
  std::string_view title;            ///< its name in messages
  std::string_view file, folder;     ///< the file that CodeFormer's authors publish, and its folder in their code
};

inline constexpr auto kFaceNetworks = std::to_array<FaceNetworkNames>({
    {FaceNetwork::kRestoration, "codeformer", "restoration", "CodeFormer for restoration", "codeformer.pth",
     "CodeFormer"},
    {FaceNetwork::kColorization, "codeformer", "colorization", "CodeFormer for colorization",
     "codeformer_colorization.pth", "CodeFormer"},
    {FaceNetwork::kInpainting, "codeformer", "inpainting", "CodeFormer for inpainting", "codeformer_inpainting.pth",
     "CodeFormer"},
    {FaceNetwork::kResNetDetector, "retinaface", "resnet50", "RetinaFace ResNet-50", "detection_Resnet50_Final.pth",
     "facelib"},
    {FaceNetwork::kMobileDetector, "retinaface", "mobile0.25", "RetinaFace mobile0.25",
     "detection_mobilenet0.25_Final.pth", "facelib"},
    {FaceNetwork::kParser, "parsenet", "512", "ParseNet", "parsing_parsenet.pth", "facelib"},
    {FaceNetwork::kUpsampler, "rrdbnet", "x2", "Real-ESRGAN x2", "RealESRGAN_x2plus.pth", "realesrgan"},
});

constexpr const FaceNetworkNames& names_of(FaceNetwork network) {
  return kFaceNetworks.at(static_cast<size_t>(network));
}

}  // namespace gan::weights
