#include <map>
#include <utility>

#include "checkpoint/pickle.h"
#include "checkpoint/storage_id.h"
#include "checkpoint/torch_file.h"

namespace gan::checkpoint {
namespace {

constexpr int kProtocolVersion = 1001;

using Storages = std::map<std::string_view, std::string_view>;

/// The storages follow one another with no index: only the size of their elements tells where the next one starts.
Storages locate_storages(ByteReader& input, const Items& ids, const Value& keys) {
  std::map<std::string_view, ElementType> types;
  for (const Value* id : ids) {
    if (!StorageId::describes_storage(*id)) continue;
    const StorageId storage(*id);
    types.emplace(storage.key(), storage.type());
  }
  Storages storages;
  for (const Value* key : keys.items()) {
    const auto type = types.find(key->text());
    if (type == types.end()) throw damaged("no tensor uses its storage ", excerpt(key->text()));
    const auto count = input.read<uint64_t>();
    if (count > kMaxFileBytes) throw damaged("its storage ", excerpt(key->text()), " has an impossible size");
    storages[key->text()] = input.take(count * element_bytes(type->second));
  }
  return storages;
}

}  // namespace

TorchFile read_torch_legacy(const Bytes& bytes, ValueArena& arena, size_t max_steps) {
  ByteReader input(bytes.view);
  size_t steps = 0;
  const auto next_pickle = [&] {
    Pickle pickle = read_pickle(input, arena, max_steps, steps);
    steps = pickle.steps;
    return pickle;
  };
  if (!next_pickle().root->is<HugeInteger>() || next_pickle().root->number() != kProtocolVersion) {
    throw damaged("a torch stream lacks its magic number or version");
  }
  next_pickle();  // Skips sys_info, which describes the machine that wrote the file.
  const Pickle content = next_pickle();
  const Value& keys = *next_pickle().root;

  auto storage = [bytes, storages = locate_storages(input, content.persistent_ids, keys)](std::string_view key) {
    const auto found = storages.find(key);
    if (found == storages.end()) throw damaged("its storage ", excerpt(key), " is missing");
    return Bytes{found->second, bytes.owner};
  };
  return {content.root, std::move(storage), bytes};
}

}  // namespace gan::checkpoint
