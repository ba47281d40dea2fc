#include "pipelines/convert/torch_save.h"

#include <vector>

#include "base/text.h"
#include "checkpoint/tensor_view.h"
#include "checkpoint/torch_file.h"
#include "media/encode_zip.h"

namespace gan::convert {
namespace {

constexpr std::string_view kTopFolder = "archive/";

// Each of these gives the instructions of pickle protocol 2 that push one value.
namespace pickled {

constexpr std::string_view kFalse = "\x89";

std::string bytes_of(auto number) { return {reinterpret_cast<const char*>(&number), sizeof number}; }
std::string integer(int64_t number) { return "\x8A\x08" + bytes_of(number); }
std::string text(const std::string& utf8) { return "X" + bytes_of(static_cast<uint32_t>(utf8.size())) + utf8; }
std::string global(std::string_view module, std::string_view name) { return concat("c", module, "\n", name, "\n"); }
std::string tuple(const auto&... items) { return concat("(", items..., "t"); }
std::string call(const std::string& function, const auto&... arguments) { return function + tuple(arguments...) + "R"; }
std::string empty_ordered_dict() { return call(global("collections", "OrderedDict")); }
std::string ordered_dict(const std::string& entries) { return concat(empty_ordered_dict(), "(", entries, "u"); }

std::string integers(const std::vector<int64_t>& numbers) {
  std::string items;
  for (const int64_t number : numbers) items += integer(number);
  return tuple(items);
}

std::string tensor(const checkpoint::Array& array, const std::string& key) {
  const std::string storage =
      tuple(text("storage"), global("torch", "FloatStorage"), text(key), text("cpu"), integer(array.size())) + "Q";
  return call(global("torch._utils", "_rebuild_tensor_v2"), storage, integer(0), integers(array.shape),
              integers(checkpoint::Layout::row_major(array.shape).strides), kFalse, empty_ordered_dict());
}

}  // namespace pickled
}  // namespace

std::string torch_save(const TorchDict& root, std::string_view record) {
  std::vector<media::ZipMember> members;
  const auto entries_of = [&](const checkpoint::Arrays& tensors) {
    std::string entries;
    for (const auto& [name, array] : tensors) {
      const std::string key = std::to_string(members.size());
      members.push_back({concat(kTopFolder, "data/", key),
                         {reinterpret_cast<const char*>(array.data.get()), array.values().size_bytes()}});
      entries += pickled::text(name) + pickled::tensor(array, key);
    }
    return entries;
  };
  std::string entries;
  for (const auto& [name, tensors] : root.state_dicts) {
    entries += pickled::text(name) + pickled::ordered_dict(entries_of(tensors));
  }
  entries += entries_of(root.tensors);
  const std::string pickle = concat("\x80\x02", pickled::ordered_dict(entries), ".");

  members.insert(members.begin(),
                 {{concat(kTopFolder, "data.pkl"), pickle}, {concat(kTopFolder, "byteorder"), "little"}});
  members.push_back({concat(kTopFolder, "version"), "3\n"});
  members.push_back({concat(kTopFolder, checkpoint::kRecordMember), record});
  return media::encode_zip(members);
}

}  // namespace gan::convert
