// What must hold before a network is built from a model. Each check throws a ContentError that ends with `cure`.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "checkpoint/array.h"
#include "weights/fixed/networks.h"
#include "weights/stylegan2_architecture.h"
#include "weights/stylegan3_architecture.h"

namespace gan::weights {

inline constexpr int64_t kMaxResolution = 8192;
inline constexpr int64_t kMaxLayers = 256;
inline constexpr size_t kMaxBlocks = 14;  ///< StyleGAN2 blocks: enough to go from one pixel to kMaxResolution
inline constexpr int64_t kMaxStyleGan2Taps = 16;

/// The mean latent, which is the only tensor that a model may lack. Without it, truncation is not possible.
inline constexpr const char* kMeanLatent = "mapping.w_avg";

using Shapes = std::map<std::string, std::vector<int64_t>>;

/// Checks that every number is in range, and that each layer takes what the one before it gives.
void check_architecture(const StyleGan3Architecture& architecture, std::string_view cure);
void check_architecture(const StyleGan2Architecture& architecture, std::string_view cure);

/// The name and shape of every tensor of an architecture.
Shapes tensor_shapes(const StyleGan3Architecture& architecture);
Shapes tensor_shapes(const StyleGan2Architecture& architecture);
/// An upscaler has the depth and the scale that `tensors` say.
Shapes tensor_shapes(FixedNetwork network, const checkpoint::Arrays& tensors = {});

/// Checks that the tensors are those of `tensor_shapes`, no more and no fewer, and that their values are finite and
/// valid.
void check_tensors(const StyleGan3Architecture& architecture, const checkpoint::Arrays& tensors, std::string_view cure);
void check_tensors(const StyleGan2Architecture& architecture, const checkpoint::Arrays& tensors, std::string_view cure);
void check_tensors(FixedNetwork network, const checkpoint::Arrays& tensors, std::string_view cure);

}  // namespace gan::weights
