#pragma once

#include "checkpoint/checkpoint.h"
#include "weights/model.h"
#include "weights_convert/network.h"
#include "weights_convert/overrides.h"

namespace gan::convert {

/// Reads a StyleGAN3 generator and checks it. Widths come from the tensors' shapes and the rest from the modules'
/// attributes; what a file does not record is worked out, or else taken to be as NVIDIA's trainer sets it.
/// Throws a ContentError. The model has no origin or source yet.
weights::StyleGan3Model read_stylegan3(checkpoint::Checkpoint& checkpoint, const Network& network,
                                       const Settings& settings);

}  // namespace gan::convert
