// The parts of a sample's offset in W that only the mapping network can work out.
#pragma once

#include <vector>

#include "pipelines/generate/session.h"

namespace gan::generate {

/// A step [num_ws,w_dim] that follows from the sample's seed and `number`. It is the difference between two random ws
/// of the sample's class, scaled to the spread of one, so it leads where the model's own pictures vary.
std::vector<float> random_step(const Sample& sample, uint32_t number, GeneratorSession& session);

/// Adds the sample's style mix and its variation, if it has them, to its offset.
void complete_offset(Sample& sample, GeneratorSession& session);

}  // namespace gan::generate
