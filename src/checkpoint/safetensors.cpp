#include "checkpoint/safetensors.h"

#include <libdeflate.h>

#include <algorithm>
#include <iomanip>
#include <utility>
#include <vector>

#include "base/mapped_file.h"
#include "checkpoint/byte_reader.h"
#include "checkpoint/json.h"
#include "checkpoint/limits.h"

namespace gan::checkpoint {
namespace {

using nlohmann::json;

constexpr const char* kMetadataKey = "__metadata__";

struct Entry {
  std::string name;
  ElementType type;
  std::vector<int64_t> shape;
  uint64_t begin, end;
};

bool has_counts(const json& entry, const char* key) {
  const auto found = entry.find(key);
  return found != entry.end() && found->is_array() &&
         std::all_of(found->begin(), found->end(), [](const json& count) { return count.is_number_unsigned(); });
}

Entry parse_entry(const std::string& name, const json& entry) {
  if (!entry.contains("dtype") || !entry["dtype"].is_string() || !has_counts(entry, "shape") ||
      !has_counts(entry, "data_offsets") || entry["data_offsets"].size() != 2) {
    throw damaged("tensor ", excerpt(name), " lacks its dtype, shape or data_offsets");
  }
  return {name, safetensors_element_type(entry["dtype"].get<std::string>()), entry["shape"].get<std::vector<int64_t>>(),
          entry["data_offsets"][0].get<uint64_t>(), entry["data_offsets"][1].get<uint64_t>()};
}

Metadata parse_metadata(const json& entries) {
  Metadata metadata;
  for (const auto& [key, text] : entries.items()) {
    if (text.is_string()) metadata[key] = text.get<std::string>();
  }
  return metadata;
}

TensorView view_of(const Entry& entry, const Bytes& elements) {
  TensorView view(elements, entry.type, Layout::row_major(entry.shape));
  if (view.size() * element_bytes(entry.type) != std::ssize(elements.view)) {
    throw damaged("tensor ", excerpt(entry.name), " has more bytes than its shape needs");
  }
  return view;
}

}  // namespace

Safetensors parse_safetensors(const Bytes& bytes, Tail tail) {
  check_file_size(bytes.view.size());
  ByteReader input(bytes.view);
  const json header = parse_json(input.take_counted<uint64_t>());
  if (!header.is_object()) throw damaged("its header is not a JSON object");

  Safetensors file;
  std::vector<Entry> entries;
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadataKey) {
      file.metadata = parse_metadata(entry);
    } else {
      entries.push_back(parse_entry(name, entry));
    }
  }
  std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(entry.begin, entry.end); });

  uint64_t position = 0;
  for (const Entry& entry : entries) {
    if (entry.begin < position || entry.end < entry.begin) {
      throw damaged("tensor ", excerpt(entry.name), " overlaps another, or ends before it begins");
    }
    if (tail == Tail::kOptional && entry.end - position > bytes.view.size() - input.offset()) break;
    input.take(entry.begin - position);
    file.tensors.emplace(entry.name, view_of(entry, {input.take(entry.end - entry.begin), bytes.owner}));
    position = entry.end;
  }
  return file;
}

Arrays read_safetensors(const std::filesystem::path& path) {
  const auto read = [](const Bytes& bytes) { return to_arrays(parse_safetensors(bytes).tensors); };
  return naming_file(path.string(), [&] { return read_mapped(path, read); });
}

void write_safetensors(PartialFile& file, const Arrays& arrays, const Metadata& metadata) {
  json header = json::object();
  if (!metadata.empty()) header[kMetadataKey] = metadata;
  std::vector<std::string_view> elements;
  size_t position = 0;
  for (const auto& [name, array] : arrays) {
    const size_t size = array.size() * sizeof(float);
    header[name] = {{"dtype", "F32"}, {"shape", array.shape}, {"data_offsets", {position, position + size}}};
    elements.emplace_back(reinterpret_cast<const char*>(array.data.get()), size);
    position += size;
  }

  constexpr size_t kAlignment = 64;
  std::string text = header.dump();
  while ((sizeof(uint64_t) + text.size()) % kAlignment != 0) text += ' ';
  const uint64_t length = text.size();
  file.append({reinterpret_cast<const char*>(&length), sizeof(length)});
  file.append(text);
  for (const std::string_view part : elements) file.append(part);
}

void write_safetensors(const std::filesystem::path& path, const Arrays& arrays, const Metadata& metadata) {
  PartialFile file(path);
  write_safetensors(file, arrays, metadata);
  file.publish();
}

std::string checksum_of(std::string_view text, const Arrays& arrays) {
  uint32_t crc = libdeflate_crc32(0, text.data(), text.size());
  const auto add = [&](const auto& items) {
    // Given no data, libdeflate would start again.
    if (!items.empty()) crc = libdeflate_crc32(crc, items.data(), items.size() * sizeof(items[0]));
  };
  for (const auto& [name, array] : arrays) {
    add(name);
    add(array.shape);
    add(array.values());
  }
  return concat(std::hex, std::setfill('0'), std::setw(8), crc);
}

}  // namespace gan::checkpoint
