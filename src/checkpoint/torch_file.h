// The two formats of `torch.save`. Each is a pickle whose tensors name their storages by key, and those storages.
#pragma once

#include <functional>
#include <string_view>

#include "base/mapped_file.h"
#include "checkpoint/limits.h"
#include "checkpoint/value.h"

namespace gan::checkpoint {

inline constexpr std::string_view kNameThePackedFile =
    "Name the .pt itself. If that is gone, pack the folder that holds data.pkl again, from the folder above it: "
    "`zip -r model.pt FOLDER`.";

/// The member of a torch zip that holds the record of `convert --to`. PyTorch passes over it.
inline constexpr std::string_view kRecordMember = "gan-generate.json";

struct TorchFile {
  const Value* root = nullptr;
  /// Returns the bytes of the storage with this key, and reads no other. Throws a ContentError if there is none.
  std::function<Bytes(std::string_view key)> storage;
  Bytes pickle;    ///< the bytes that the values point into
  Bytes record{};  ///< empty unless the file has a kRecordMember
};

/// Reads the zip format of PyTorch 1.6 and later. Compressed members are charged to `budget`, which must outlive
/// the result.
TorchFile read_torch_zip(const Bytes& bytes, ValueArena& arena, Budget& budget);

/// Reads the legacy format, which is also how a plain pickle embeds each storage. `max_steps` bounds the instructions
/// of all its pickles together.
TorchFile read_torch_legacy(const Bytes& bytes, ValueArena& arena, size_t max_steps = kMaxPickleSteps);

}  // namespace gan::checkpoint
