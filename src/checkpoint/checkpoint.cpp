#include "checkpoint/checkpoint.h"

#include <algorithm>
#include <utility>

#include "checkpoint/pickle.h"
#include "checkpoint/storage_id.h"

namespace gan::checkpoint {
namespace {

const Value* as_dict(const TensorViews& tensors, ValueArena& arena) {
  Object dict;
  for (const auto& [name, view] : tensors) dict.entries[name] = &arena.emplace_back(Value{&view});
  return &arena.emplace_back(Value{std::move(dict)});
}

}  // namespace

Checkpoint::Checkpoint(const Bytes& bytes, Tail tail)
    : container_(identify(bytes.view)), budget_(bytes.view.size()), file_(read(bytes, tail)), decoder_(file_, budget_) {
  release_pages(bytes);  // Parsing a pickle touches pages all over the file, and most are not needed again.
}

TorchFile Checkpoint::read(const Bytes& bytes, Tail tail) {
  switch (container_) {
    case Container::kTorchZip:
      return read_torch_zip(bytes, arena_, budget_);
    case Container::kTorchLegacy:
      return read_torch_legacy(bytes, arena_);
    case Container::kSafetensors:
      safetensors_ = parse_safetensors(bytes, tail);
      return {as_dict(safetensors_.tensors, arena_), nullptr, bytes};
    case Container::kPickle:
      break;
  }
  ByteReader input(bytes.view);
  const Pickle pickle = read_pickle(input, arena_);
  if (std::ranges::any_of(pickle.persistent_ids, [](const Value* id) { return StorageId::describes_storage(*id); })) {
    throw ContentError("this is part of an unpacked .pt file, and holds none of its numbers. ", kNameThePackedFile);
  }
  return {pickle.root, nullptr, bytes};
}

}  // namespace gan::checkpoint
