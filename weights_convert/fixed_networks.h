#pragma once

#include "checkpoint/checkpoint.h"
#include "weights/model.h"
#include "weights_convert/network.h"

namespace gan::convert {

/// Reads the network that `which_fixed_network` has found, and checks it: every tensor must be there, in its shape, and
/// no other but those that are never run, such as batch norm's counters, which are dropped. Throws a ContentError. The
/// model has no origin or source yet.
weights::FixedModel read_fixed_network(checkpoint::Checkpoint& checkpoint, const Network& network,
                                       weights::FixedNetwork by_names);

}  // namespace gan::convert
