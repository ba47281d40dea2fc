#include "media/codecs/heif_boxes.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "media/codecs/integers.h"
#include "media/codecs/samples.h"

namespace gan::media {
namespace {

using enum ByteOrder;

/// The version and the flags with which the content of some boxes starts.
constexpr size_t kVersionBytes = 4;

struct Box {
  std::string_view type, content;
};

std::vector<Box> boxes_in(std::string_view bytes, size_t at = 0) {
  std::vector<Box> boxes;
  while (at + 8 <= bytes.size()) {
    const size_t stated = integer_at(bytes, at, 4, kBig), header = stated == 1 ? 16 : 8;
    const size_t size = stated == 1 ? integer_at(bytes, at + 12, 4, kBig) : stated == 0 ? bytes.size() - at : stated;
    if (size < header || at + size > bytes.size()) break;
    boxes.push_back({bytes.substr(at + 4, 4), bytes.substr(at + header, size - header)});
    at += size;
  }
  return boxes;
}

std::string_view content_of(const std::vector<Box>& boxes, std::string_view type) {
  const auto found = std::ranges::find(boxes, type, &Box::type);
  return found == boxes.end() ? "" : found->content;
}

std::string as_box(std::string_view type, std::string_view content) {
  return concat(big_endian(content.size() + 8, 4), type, content);
}

std::vector<Box> meta_of(std::string_view file) { return boxes_in(content_of(boxes_in(file), "meta"), kVersionBytes); }

/// The bytes of an item's number in a box that starts with its version.
size_t id_bytes_in(std::string_view content) { return integer_at(content, 0, 1, kBig) == 0 ? 2 : 4; }

uint32_t primary_item(const std::vector<Box>& meta) {
  const std::string_view content = content_of(meta, "pitm");
  return integer_at(content, kVersionBytes, id_bytes_in(content), kBig);
}

std::vector<Box> all_properties(const std::vector<Box>& meta) {
  return boxes_in(content_of(boxes_in(content_of(meta, "iprp")), "ipco"));
}

struct Association {
  uint32_t item;
  Box property;
  std::string_view place;  ///< the bytes that name the property, and name none when they are zero
};

/// Every item's properties, in the order in which they apply.
std::vector<Association> associations_of(const std::vector<Box>& meta) {
  const std::vector<Box> all = all_properties(meta);
  // Each entry has an item, a count, and that many places in `all`, from 1. The top bit of a place is a flag.
  const std::string_view entries = content_of(boxes_in(content_of(meta, "iprp")), "ipma");
  const size_t id_bytes = id_bytes_in(entries), place_bytes = 1 + (integer_at(entries, 3, 1, kBig) & 1);
  std::vector<Association> found;
  for (size_t at = kVersionBytes + 4; at < entries.size();) {
    const uint32_t item = integer_at(entries, at, id_bytes, kBig);
    size_t count = integer_at(entries, at + id_bytes, 1, kBig);
    for (at += id_bytes + 1; count > 0; --count, at += place_bytes) {
      const size_t place = integer_at(entries, at, place_bytes, kBig) & ((1U << (8 * place_bytes - 1)) - 1);
      if (place >= 1 && place <= all.size()) found.push_back({item, all[place - 1], entries.substr(at, place_bytes)});
    }
  }
  return found;
}

/// Rewrites the content of an `iref` box. Each reference has its source, a count, and that many targets.
std::string primary_references(std::string_view references, uint32_t primary) {
  const size_t id_bytes = id_bytes_in(references);
  std::string kept(references.substr(0, kVersionBytes));
  for (const auto& [type, content] : boxes_in(references, kVersionBytes)) {
    if (type != "auxl" && type != "cdsc" && type != "thmb") {
      kept += as_box(type, content);
      continue;
    }
    for (size_t at = id_bytes + 2; at < content.size(); at += id_bytes) {
      if (integer_at(content, at, id_bytes, kBig) != primary) continue;
      kept += as_box(type, concat(content.substr(0, id_bytes), big_endian(1, 2), big_endian(primary, id_bytes)));
      break;
    }
  }
  return kept;
}

}  // namespace

bool is_monochrome_heif(std::string_view file) {
  bool found = false;
  for (const auto& [type, content] : all_properties(meta_of(file))) {
    if (type != "hvcC" && type != "av1C") continue;
    found =
        type == "hvcC" ? (integer_at(content, 16, 1, kBig) & 3) == 0 : (integer_at(content, 2, 1, kBig) & 0x10) != 0;
    if (!found) break;
  }
  return found;
}

int take_orientation(std::string& file) {
  const std::vector<Box> meta = meta_of(file);
  const std::vector<Association> associations = associations_of(meta);
  const uint32_t primary = primary_item(meta);
  Turn turn{};
  const auto mirror = [&](bool left_to_right) {
    (left_to_right != turn.transposed ? turn.from_right : turn.from_bottom) ^= true;
  };
  for (const Association& association : associations) {
    if (association.item != primary) continue;
    const auto& [type, content] = association.property;
    const uint32_t value = integer_at(content, 0, 1, kBig);
    if (type == "clap" && turn != Turn{}) return 1;  // A crop of the turned picture needs libheif to turn it.
    if (type == "imir") mirror((value & 1) != 0);
    for (uint32_t quarter = 0; type == "irot" && quarter < (value & 3); ++quarter) {
      mirror(true);
      turn.transposed = !turn.transposed;
    }
  }
  int orientation = 1;
  while (turn_of(orientation) != turn) ++orientation;
  for (const auto& [item, property, place] : associations) {
    if (orientation == 1 || (property.type != "irot" && property.type != "imir")) continue;
    std::fill_n(&file[place.data() - file.data()], place.size(), '\0');
  }
  return orientation;
}

std::string with_primary_references_only(std::string_view file) {
  std::string copy(file);
  const std::vector<Box> top = boxes_in(file);
  const auto meta = std::ranges::find(top, "meta", &Box::type);
  if (meta == top.end()) return copy;
  const std::vector<Box> boxes = boxes_in(meta->content, kVersionBytes);
  const uint32_t primary = primary_item(boxes);
  std::string rewritten(meta->content.substr(0, kVersionBytes));
  for (const auto& [type, content] : boxes) {
    rewritten += as_box(type, type == "iref" ? primary_references(content, primary) : std::string(content));
  }
  // The pictures are found by their offsets in the file, so the new box goes after the last, and the old one stays.
  copy.replace(meta->type.data() - file.data(), 4, "free");
  const std::string_view last = top.back().content;
  const size_t last_start = top.back().type.data() - file.data() - 4;
  copy.resize(last.data() - file.data() + last.size());
  if (integer_at(file, last_start, 4, kBig) == 0) copy.replace(last_start, 4, big_endian(copy.size() - last_start, 4));
  return copy + as_box("meta", rewritten);
}

}  // namespace gan::media
