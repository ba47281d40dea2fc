// The three ways in which StyleGAN2 generators are saved. Each reader gives a checked model with the tensors of
// `weights::tensor_shapes`, or throws a ContentError. The model has no origin or source yet.
#pragma once

#include "checkpoint/checkpoint.h"
#include "weights/model.h"
#include "weights_convert/network.h"
#include "weights_convert/overrides.h"

namespace gan::convert::stylegan2 {

/// Reads a snapshot or a state dict from stylegan2-ada-pytorch or stylegan3.
weights::StyleGan2Model read_nvidia(checkpoint::Checkpoint& checkpoint, const Network& network);

/// Reads a TensorFlow snapshot from stylegan2 or stylegan2-ada. Warns of options that it does not know.
weights::StyleGan2Model read_tensorflow(checkpoint::Checkpoint& checkpoint, const Network& network);

/// Reads a state dict from rosinality's stylegan2-pytorch or from BasicSR. A mean latent or noise that it lacks comes
/// from fixed seeds.
weights::StyleGan2Model read_rosinality(checkpoint::Checkpoint& checkpoint, const Network& network,
                                        const Settings& settings);

}  // namespace gan::convert::stylegan2
