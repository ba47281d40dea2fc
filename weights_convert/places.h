// Where the generators of a checkpoint lie, found by the names of their tensors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "checkpoint/value.h"

namespace gan::convert {

/// A pickled module's attributes. NVIDIA's modules keep them in a persistence record, and others in their plain state.
const checkpoint::Value& attributes_of(const checkpoint::Value& module);
bool is_module(const checkpoint::Value& value);
bool is_tensorflow_network(const checkpoint::Value& value);

/// Appends `key` and a dot to a path such as "state_dict.decoder.". It leaves out the parts `module` and `_orig_mod`,
/// which data parallelism and compilation add.
void extend_path(std::string& path, std::string_view key);

/// How many of a path's words say that its weights are a running average, as in "netG_ema.".
int averaging_words(std::string_view path);

struct Place {
  std::string path;                 ///< all that comes before its tensors' own names, such as "state_dict.decoder."
  const checkpoint::Value* holder;  ///< the innermost dict, module or TensorFlow network that holds all of it
  std::string prefix{};             ///< the end of `path` that is part of the tensors' names within the holder
  bool is_split = false;            ///< whether the holder is a dict of its parts' state dicts
  int averaging = 0;                ///< the higher, the surer that these are the averaged weights
  const checkpoint::Value* latent_avg = nullptr;  ///< the nearest tensor of that name
};

/// Searches every dict, list, module and object, each once. It starts at `first`, so that what is saved both there and
/// elsewhere has that path. Throws a ContentError if there are too many generators.
std::vector<Place> find_generators(const checkpoint::Value& root, const Place& first);

}  // namespace gan::convert
