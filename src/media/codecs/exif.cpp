#include "media/codecs/exif.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gan::media {
namespace {

constexpr size_t kHeaderBytes = 8, kEntryBytes = 12;
constexpr uint16_t kCameraPointer = 0x8769, kGpsPointer = 0x8825, kInteroperabilityPointer = 0xA005;

/// The size of one value of a type, or zero for a type that EXIF does not have.
size_t size_of_type(size_t type) {
  constexpr std::array<size_t, 13> kSizes = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8};
  return type < kSizes.size() ? kSizes[type] : 0;
}

/// Whether a tag of the first directory is about the photo, and not about how its pixels are stored.
bool describes_photo(uint16_t tag) {
  // The names of the document and the page, the caption, camera, software, artist, computer, ratings and copyright.
  constexpr uint16_t kTexts[] = {0x010D, 0x011D, 0x010E, 0x010F, 0x0110, 0x000B,
                                 0x0131, 0x013B, 0x013C, 0x4746, 0x4749, 0x8298};
  constexpr uint16_t kOthers[] = {
      Exif::kOrientation, Exif::kXResolution, Exif::kYResolution, Exif::kResolutionUnit,    Exif::kDateChanged,
      Exif::kDateTaken,   Exif::kXmp,         Exif::kIptc,        Exif::kPhotoshopResources};
  const bool is_from_windows = tag >= 0x9C9B && tag <= 0x9C9F;  // Explorer's title, comment, author, tags and subject.
  return is_from_windows || std::ranges::count(kTexts, tag) > 0 || std::ranges::count(kOthers, tag) > 0;
}

class Parser {
 public:
  Parser(std::string_view block, ByteOrder order, bool big_tiff)
      : block_(block), order_(order), word_(big_tiff ? 8 : 4), budget_(2 * block.size()) {}

  size_t first_directory() const { return word_at(word_); }

  /// Where the directory or the long value that `tag` points to starts, or zero.
  size_t target(size_t directory, uint16_t tag) const {
    for (size_t i = 0; i < entry_count(directory); ++i) {
      const size_t entry = entry_start(directory, i);
      if (at(entry, 2) != tag) continue;
      return at(entry + 2, 2) == Exif::kLong ? at(entry + 4 + word_, 4) : word_at(entry + 4 + word_);
    }
    return 0;
  }

  Exif::Directory read(size_t directory, bool (*wanted)(uint16_t)) {
    Exif::Directory entries;
    for (size_t i = 0; i < entry_count(directory); ++i) {
      const size_t entry = entry_start(directory, i);
      const uint16_t tag = at(entry, 2), type = at(entry + 2, 2);
      const size_t size = size_of_type(type) * word_at(entry + 4);
      const size_t start = size <= word_ ? entry + 4 + word_ : word_at(entry + 4 + word_);
      if (!wanted(tag) || size == 0 || size > budget_ || start + size > block_.size()) continue;
      budget_ -= size;
      entries.emplace(tag, Exif::Entry{type, std::string(block_.substr(start, size))});
    }
    return entries;
  }

 private:
  uint32_t at(size_t offset, size_t size) const { return integer_at(block_, offset, size, order_); }
  /// Reads a count or an offset. Of BigTIFF's eight bytes, the lower four are enough.
  size_t word_at(size_t offset) const { return at(offset + (order_ == ByteOrder::kBig ? word_ - 4 : 0), 4); }

  size_t entry_count(size_t directory) const {
    if (directory == 0) return 0;
    return word_ == 4 ? at(directory, 2) : std::min<size_t>(word_at(directory), UINT16_MAX);
  }
  size_t entry_start(size_t directory, size_t i) const {
    return directory + (word_ == 4 ? 2 : 8) + i * (4 + 2 * word_);
  }

  std::string_view block_;
  ByteOrder order_;
  size_t word_;
  size_t budget_;  ///< how much may still be copied, since every tag can point to the same bytes
};

/// Appends a directory, and after it the values that are too long for their entries. Returns where it starts.
/// `maker_note` is where the block holds that value already, or zero.
uint32_t append_directory(std::string& block, const Exif::Directory& entries, ByteOrder order, size_t maker_note = 0) {
  block.resize(block.size() + block.size() % 2);
  const size_t start = block.size(), values_start = start + 2 + entries.size() * kEntryBytes + 4;
  std::string values;
  block += integer_bytes(entries.size(), 2, order);
  for (const auto& [tag, entry] : entries) {
    const auto& [type, value] = entry;
    block += integer_bytes(tag, 2, order) + integer_bytes(type, 2, order) +
             integer_bytes(value.size() / size_of_type(type), 4, order);
    if (value.size() <= 4) {
      block.append(value).append(4 - value.size(), '\0');
    } else if (tag == Exif::kMakerNote && maker_note != 0) {
      block += integer_bytes(maker_note, 4, order);
    } else {
      block += integer_bytes(values_start + values.size(), 4, order);
      values.append(value).append(value.size() % 2, '\0');
    }
  }
  block.append(4, '\0').append(values);
  return start;
}

}  // namespace

Exif::Exif(std::string_view block) {
  if (block.starts_with(kExifPrefix)) block.remove_prefix(kExifPrefix.size());
  if (block.starts_with("MM")) order = ByteOrder::kBig;
  const uint32_t version = integer_at(block, 2, 2, order);
  if (version != 42 && version != 43) return;
  Parser parser(block, order, version == 43);
  const auto is_no_pointer = [](uint16_t tag) {
    return tag != kCameraPointer && tag != kGpsPointer && tag != kInteroperabilityPointer;
  };
  const size_t first = parser.first_directory(), second = parser.target(first, kCameraPointer);
  image = parser.read(first, describes_photo);
  camera = parser.read(second, is_no_pointer);
  gps = parser.read(parser.target(first, kGpsPointer), is_no_pointer);
  interoperability = parser.read(parser.target(second, kInteroperabilityPointer), is_no_pointer);
  maker_note_start_ = parser.target(second, kMakerNote);
}

std::string Exif::bytes(size_t most) const {
  std::string block = serialise();
  if (block.size() <= most) return block;
  Exif smaller = *this;
  for (size_t longest = most; block.size() > most; longest /= 2) {
    for (Directory* directory : {&smaller.image, &smaller.camera, &smaller.gps, &smaller.interoperability}) {
      std::erase_if(*directory, [&](const auto& tagged) { return tagged.second.value.size() > longest; });
    }
    block = smaller.serialise();
  }
  return block;
}

std::string Exif::serialise() const {
  if (image.empty() && camera.empty() && gps.empty()) return "";
  std::string block = (order == ByteOrder::kBig ? "MM" : "II") + integer_bytes(42, 2, order) + std::string(4, '\0');
  // Many makers' notes hold offsets from the header, so a note stays where it was.
  const std::string_view note = value(camera, kMakerNote);
  const bool note_stays = note.size() > 4 && maker_note_start_ >= kHeaderBytes && maker_note_start_ < kMostExifInJpeg;
  if (note_stays) block.append(maker_note_start_ - kHeaderBytes, '\0').append(note);

  Directory first = image, second = camera;
  const auto link = [&](Directory& parent, uint16_t tag, const Directory& child, size_t maker_note) {
    if (!child.empty()) parent[tag] = integer_entry(kLong, append_directory(block, child, order, maker_note));
  };
  link(second, kInteroperabilityPointer, interoperability, 0);
  link(first, kCameraPointer, second, note_stays ? maker_note_start_ : 0);
  link(first, kGpsPointer, gps, 0);
  const uint32_t start = append_directory(block, first, order);
  return block.replace(4, 4, integer_bytes(start, 4, order));
}

std::string_view Exif::value(const Directory& directory, Tag tag) {
  const auto found = directory.find(tag);
  return found == directory.end() ? std::string_view() : found->second.value;
}

uint32_t Exif::integer(const Directory& directory, Tag tag) const {
  const std::string_view bytes = value(directory, tag);
  return bytes.empty() ? 0 : integer_at(bytes, 0, std::min<size_t>(size_of_type(directory.at(tag).type), 4), order);
}

double Exif::rational(const Directory& directory, Tag tag) const {
  const std::string_view bytes = value(directory, tag);
  const double denominator = integer_at(bytes, 4, 4, order);
  return denominator == 0 ? 0 : integer_at(bytes, 0, 4, order) / denominator;
}

Exif::Entry Exif::integer_entry(Type type, uint32_t value) const {
  return {type, integer_bytes(value, size_of_type(type), order)};
}

Exif::Entry Exif::rational_entry(double value) const {
  return {kRational, integer_bytes(std::lround(value * 1000), 4, order) + integer_bytes(1000, 4, order)};
}

}  // namespace gan::media
