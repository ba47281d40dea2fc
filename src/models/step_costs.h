// The passes that each network makes, with the least work that each must do. `--benchmark=layers` times them.
#pragma once

#include <string>
#include <vector>

#include "weights/model.h"

namespace gan::models {

/// One pass for one picture, without padded channels. `layer` is the name that a ForwardHook is given.
struct StepCost {
  std::string layer, step;
  double flop = 0, bytes = 0;
};

/// The steps from z to the pixels, in order. `element_bytes` is the size of an element of the feature maps.
std::vector<StepCost> generator_steps(const weights::GeneratorModel& model, double element_bytes);

/// The blocks of CodeFormer, in order. The fusion blocks run only at a fidelity above 0.
std::vector<StepCost> codeformer_steps(const weights::FixedModel& model, double element_bytes, bool with_fusion);

}  // namespace gan::models
