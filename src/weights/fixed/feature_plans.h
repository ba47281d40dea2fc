// The layers of the networks that compare pictures, from which both their tensors' shapes and their modules follow.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace gan::weights::vgg16 {

/// Convolutions `features.<first>`, `features.<first + 2>` and so on, each with a ReLU. A pool comes between stages.
struct Stage {
  int first, convolutions;
  int64_t channels;
};

inline constexpr std::array<Stage, 5> kStages{{{0, 2, 64}, {5, 2, 128}, {10, 3, 256}, {17, 3, 512}, {24, 3, 512}}};
inline constexpr int64_t kSide = 224;  ///< of the pictures that the classifier takes
inline constexpr int64_t kFeatures = 4096;

}  // namespace gan::weights::vgg16

namespace gan::weights::inception {

inline constexpr int64_t kSide = 299, kFeatures = 2048, kClasses = 1008;

/// A convolution without a bias, a batch norm and a ReLU.
struct Unit {
  std::string name;
  int64_t in, out, height, width;
  int64_t stride;
  bool padded;  ///< so that the map keeps its size
};

/// Each is 3x3. The halving one has stride 2 and no padding, and the others keep the map's size.
enum class Pool { kNone, kHalvingMax, kMax, kAverage };

/// A pool and then units in a row. If there are `forks`, each reads that result, and theirs are joined in its place.
struct Branch {
  Pool pool;
  std::vector<Unit> units, forks;
};

/// The branches all read the block's input, and their channels are joined in order.
struct Block {
  std::string name;
  std::vector<Branch> branches;
};

const std::vector<Block>& blocks();

}  // namespace gan::weights::inception
