#pragma once

#include <cstdint>
#include <string>

#include "containers/array.h"
#include "weights/stylegan3_architecture.h"

namespace gan::weights {

/// The checkpoint that a model came from. What is not known is empty.
struct Source {
  std::string name;       ///< the file's name, without its folder
  std::string container;  ///< "pickle", "torch zip", "torch legacy" or "safetensors"
  std::string sha256;     ///< in hexadecimal; known only once the checkpoint has been converted
};

/// A network in memory: its architecture, and its tensors under their original names.
struct Model {
  std::string origin;  ///< what messages call it: a path, or a name such as "random:stylegan3-t-1024"
  StyleGan3Architecture architecture;
  containers::Arrays tensors;
  Source source{};
};

/// The elements of all its tensors, filters and running averages included.
int64_t parameter_count(const Model& model);

/// "StyleGAN3-T", or "StyleGAN3-R" where the filters are radial.
std::string family_name(const Model& model);

}  // namespace gan::weights
