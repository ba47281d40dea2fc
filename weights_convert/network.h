#pragma once

#include <map>
#include <string>
#include <string_view>

#include "containers/value.h"

namespace gan::convert {

/// How a message about a network that is nearly StyleGAN3 ends.
inline constexpr std::string_view kForkOrDamage =
    "The file is damaged, or comes from a fork that changed the network: use a plain StyleGAN3 checkpoint.";

/// Values of a checkpoint, by their dotted names.
using NamedValues = std::map<std::string, const containers::Value*>;

/// The one network that we want from a checkpoint. None of its tensors has been read.
struct Network {
  NamedValues tensors;
  NamedValues modules;  ///< each module's dict of attributes; a state dict has none
};

/// Looks inside wrappers such as `G_ema` and `state_dict`, and strips prefixes such as `module.`.
/// Throws a ContentError if there are no tensors to be found.
Network find_network(const containers::Value& root);

}  // namespace gan::convert
