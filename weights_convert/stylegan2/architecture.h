#pragma once

#include <optional>
#include <string>

#include "checkpoint/array.h"
#include "weights/stylegan2_architecture.h"
#include "weights_convert/module_reader.h"

namespace gan::convert::stylegan2 {

/// What holds wherever the modules' own attributes do not say otherwise.
struct Assumptions {
  double lr_multiplier = kUsualLrMultiplier;
  std::string mapping_activation = "lrelu";
  std::string activation = "lrelu";
  std::optional<double> conv_clamp;
};

/// Such as "synthesis.b8" for 1.
inline std::string block_module(size_t index) {
  return "synthesis." + weights::StyleGan2Architecture::block_name(index);
}

/// The checked architecture of `tensors`, which have the names and layout of ours. Throws a ContentError.
weights::StyleGan2Architecture read_architecture(checkpoint::Checkpoint& checkpoint, const Network& network,
                                                 const checkpoint::Arrays& tensors, const Assumptions& assumed);

}  // namespace gan::convert::stylegan2
