#pragma once

#include <optional>
#include <string>

#include "checkpoint/array.h"
#include "weights/stylegan2_architecture.h"
#include "weights_convert/module_reader.h"

namespace gan::convert::stylegan2 {

/// The hyper-parameters that are assumed where a module's own attributes do not record them.
struct Assumptions {
  double lr_multiplier = kUsualLrMultiplier;
  std::string mapping_activation = "lrelu";
  std::string activation = "lrelu";
  std::optional<double> conv_clamp;
};

/// A block's full module name, such as "synthesis.b8" for index 1.
inline std::string block_module(size_t index) {
  return "synthesis." + weights::StyleGan2Architecture::block_name(index);
}

/// Infers and checks the architecture of `tensors`, which must have our names and layout. Throws a ContentError.
weights::StyleGan2Architecture read_architecture(checkpoint::Checkpoint& checkpoint, const Network& network,
                                                 const checkpoint::Arrays& tensors, const Assumptions& assumed);

}  // namespace gan::convert::stylegan2
