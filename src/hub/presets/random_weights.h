#pragma once

#include "checkpoint/array.h"
#include "weights/stylegan2_architecture.h"
#include "weights/stylegan3_architecture.h"

namespace gan::presets {

/// Every learnt tensor of an unconditional generator, at scales that keep its activations near 1. A tensor's values
/// follow from its name alone, without the maths library, so they are the same on every machine.
checkpoint::Arrays random_weights(const weights::StyleGan3Architecture& architecture);
/// Every learnt tensor of a StyleGAN2 generator, drawn in the same way, and the usual [1, 3, 3, 1] resampling filters.
checkpoint::Arrays random_weights(const weights::StyleGan2Architecture& architecture);

}  // namespace gan::presets
