#pragma once

#include "checkpoint/checkpoint.h"
#include "weights/model.h"
#include "weights_convert/network.h"

namespace gan::convert {

/// Reads the network that `which_face_network` has found, and checks it: every tensor must be there, in its shape, and
/// no other but batch norm's counters, which are dropped. Throws a ContentError. The model has no origin or source yet.
weights::FaceModel read_face_network(checkpoint::Checkpoint& checkpoint, const Network& network,
                                     weights::FaceNetwork by_names);

}  // namespace gan::convert
