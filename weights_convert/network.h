#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "checkpoint/content_error.h"
#include "checkpoint/value.h"

namespace gan::convert {

/// The end of an error message about a network that is nearly StyleGAN2 or StyleGAN3.
inline constexpr std::string_view kForkOrDamage =
    "The file is damaged, or comes from a fork that changed the network: use a plain StyleGAN2 or StyleGAN3 "
    "checkpoint.";

template <typename... Parts>
checkpoint::ContentError fork_or_damage(const Parts&... cause) {
  return checkpoint::ContentError(cause..., ". ", kForkOrDamage);
}

/// Values of a checkpoint, by their dotted names.
using NamedValues = std::map<std::string, const checkpoint::Value*>;

/// The one network that we want from a checkpoint. None of its tensors has been read.
struct Network {
  NamedValues tensors{};
  NamedValues modules{};                          ///< each module's dict of attributes; a state dict has none
  const checkpoint::Value* latent_avg = nullptr;  ///< the tensor of that name beside the weights, if there is one
  const checkpoint::Value* tensorflow = nullptr;  ///< the state of a TensorFlow-era network, if it is one
};

/// Finds the generator by its tensors wherever it lies, and any other network under the usual keys, such as `params`.
/// Of several generators it takes the one that `name` names, the one under the usual keys, or the averaged one. The
/// variables of a TensorFlow-era network have the name of their component and a slash in front.
/// Throws a ContentError if there are no tensors to be found, or nothing to choose by.
Network find_network(const checkpoint::Value& root, const std::optional<std::string>& name = std::nullopt);

}  // namespace gan::convert
