// The two formats of `torch.save`. Each is a pickle whose tensors name their storages by key, and those storages.
#pragma once

#include <functional>
#include <string_view>

#include "base/files.h"
#include "checkpoint/limits.h"
#include "checkpoint/value.h"

namespace gan::checkpoint {

struct TorchFile {
  const Value* root = nullptr;
  /// Reads no more than that storage. Throws a ContentError if there is none.
  std::function<Bytes(std::string_view key)> storage;
  Bytes pickle;  ///< what the values point into
};

/// The format since PyTorch 1.6. Members that someone has compressed are paid for from `budget`, which must outlive
/// the result.
TorchFile read_torch_zip(const Bytes& bytes, ValueArena& arena, Budget& budget);

/// The older format, which is also how a plain pickle wraps each storage. `max_steps` bounds its pickles together.
TorchFile read_torch_legacy(const Bytes& bytes, ValueArena& arena, size_t max_steps = kMaxPickleSteps);

}  // namespace gan::checkpoint
