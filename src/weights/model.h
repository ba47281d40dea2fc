#pragma once

#include <string>

#include "containers/array.h"
#include "weights/stylegan3_architecture.h"

namespace gan::weights {

/// A network in memory: its architecture, and its tensors under their original names.
struct Model {
  std::string origin;  ///< what messages call it: a path, or a name such as "random:stylegan3-t-1024"
  StyleGan3Architecture architecture;
  containers::Arrays tensors;
};

}  // namespace gan::weights
