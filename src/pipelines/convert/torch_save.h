// Writes the zip format of `torch.save`, with nothing in it that `torch.load(weights_only=True)` refuses.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "checkpoint/array.h"

namespace gan::convert {

/// A dict of tensors and of state dicts.
struct TorchDict {
  checkpoint::Arrays tensors{};
  std::map<std::string, checkpoint::Arrays> state_dicts{};
};

/// The bytes of the file. `record` becomes a member of the zip that PyTorch passes over.
std::string torch_save(const TorchDict& root, std::string_view record);

}  // namespace gan::convert
