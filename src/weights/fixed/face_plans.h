// The fixed architectures of the face networks, shared by their tables of tensor shapes and by their modules.
#pragma once

#include <array>
#include <cstdint>

#include "weights/fixed/networks.h"

namespace gan::weights {

namespace codeformer {

inline constexpr int64_t kLatent = 256;    ///< the channels of a codebook entry
inline constexpr int64_t kTokens = 256;    ///< one token for each cell of the 16x16 latent
inline constexpr int64_t kFeatures = 512;  ///< the width of a token's embedding
inline constexpr int kTransformerLayers = 9;

enum class Kind { kConv, kResidual, kAttention, kDown, kUp, kNorm };

struct Block {
  Kind kind;
  int64_t channels;  ///< the channels of the block's output
  int skip = 0;      ///< the feature map's side, if an encoder-to-generator skip connection follows this block
};

using enum Kind;

inline constexpr auto kEncoder = std::to_array<Block>({
    {kConv, 64},      {kResidual, 64},       {kResidual, 64},  {kDown, 64},        //
    {kResidual, 128}, {kResidual, 128, 256}, {kDown, 128},                         //
    {kResidual, 128}, {kResidual, 128, 128}, {kDown, 128},                         //
    {kResidual, 256}, {kResidual, 256, 64},  {kDown, 256},                         //
    {kResidual, 256}, {kResidual, 256, 32},  {kDown, 256},                         //
    {kResidual, 512}, {kAttention, 512},     {kResidual, 512}, {kAttention, 512},  //
    {kResidual, 512}, {kAttention, 512},     {kResidual, 512}, {kNorm, 512},      {kConv, kLatent},
});

inline constexpr auto kGenerator = std::to_array<Block>({
    {kConv, 512},     {kResidual, 512},      {kAttention, 512}, {kResidual, 512},   //
    {kResidual, 512}, {kAttention, 512},     {kResidual, 512},  {kAttention, 512},  //
    {kUp, 512},       {kResidual, 256, 32},  {kResidual, 256},                      //
    {kUp, 256},       {kResidual, 256, 64},  {kResidual, 256},                      //
    {kUp, 256},       {kResidual, 128, 128}, {kResidual, 128},                      //
    {kUp, 128},       {kResidual, 128, 256}, {kResidual, 128},                      //
    {kUp, 128},       {kResidual, 64},       {kResidual, 64},   {kNorm, 64},       {kConv, 3},
});

constexpr int64_t code_count(FixedNetwork variant) { return variant == FixedNetwork::kInpainting ? 512 : 1024; }

constexpr bool has_fusion(FixedNetwork variant, int skip) {
  return skip != 0 && skip <= (variant == FixedNetwork::kRestoration ? 256 : 128);
}

}  // namespace codeformer

namespace retinaface {

/// The bottleneck blocks in each of ResNet-50's layers.
inline constexpr std::array kResNetBlocks{3, 4, 6, 3};

struct MobileUnit {
  int stage, index;
  int64_t channels, stride;
};

/// The depthwise-separable units of mobile0.25 that follow its first convolution, which gives 8 channels.
inline constexpr auto kMobileUnits = std::to_array<MobileUnit>({
    {1, 1, 16, 1},
    {1, 2, 32, 2},
    {1, 3, 32, 1},
    {1, 4, 64, 2},
    {1, 5, 64, 1},  //
    {2, 0, 128, 2},
    {2, 1, 128, 1},
    {2, 2, 128, 1},
    {2, 3, 128, 1},
    {2, 4, 128, 1},
    {2, 5, 128, 1},  //
    {3, 0, 256, 2},
    {3, 1, 256, 1},
});

inline constexpr int kLevels = 3;
inline constexpr int64_t kAnchors = 2;  ///< square anchor boxes in each cell
inline constexpr std::array<int64_t, kLevels> kStrides{8, 16, 32};
inline constexpr std::array<std::array<double, kAnchors>, kLevels> kAnchorSides{{{16, 32}, {64, 128}, {256, 512}}};

}  // namespace retinaface

namespace parsenet {

/// The encoder's channels at each resolution, from 512 down to 32. The decoder goes back through them.
inline constexpr std::array<int64_t, 5> kChannels{64, 128, 256, 256, 256};
inline constexpr int kHalvings = 4;
inline constexpr int kBodyBlocks = 10;
inline constexpr int64_t kClasses = 19;

}  // namespace parsenet

}  // namespace gan::weights
