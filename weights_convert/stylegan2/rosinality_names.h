// The names of a StyleGAN2 generator's tensors in rosinality's stylegan2-pytorch, and in BasicSR, which renamed them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gan::convert::stylegan2 {

/// The parts of the names in which the two differ.
struct Spelling {
  std::string_view mapping, constant, first_layer, layers, convolution, noise_strength, noise;
};

inline constexpr Spelling kRosinality = {"style.", "input.input",   "conv1",        "convs.",
                                         ".conv",  ".noise.weight", "noises.noise_"};
inline constexpr Spelling kBasicSr = {
    "style_mlp.", "constant_input.weight", "style_conv1", "style_convs.", ".modulated_conv", ".weight", "noises.noise"};

/// Their stored filters include the gain of upsampling by 2 on both axes.
inline constexpr float kFilterGain = 4;

struct Renaming {
  enum class Kind {
    kWeight,
    kRgbBias,  ///< it has two more axes of length 1, at the end
    kNoise,    ///< early files lack these
    kFilter,   ///< two of these give one of ours, and many files lack them
  };

  std::string ours, theirs;
  size_t unit_axes, axes;  ///< theirs has `unit_axes` axes of length 1, and then `axes` others
  Kind kind = Kind::kWeight;
};

/// Every tensor of a generator with that many mapping layers and blocks.
std::vector<Renaming> renamings(const Spelling& spelling, size_t mapping_layers, size_t blocks);

}  // namespace gan::convert::stylegan2
