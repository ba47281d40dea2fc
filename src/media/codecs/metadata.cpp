#include "media/codecs/metadata.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "media/codecs/integers.h"

namespace gan::media {
namespace {

enum Tag : uint16_t {
  kOrientation = 0x0112,
  kXResolution = 0x011A,
  kYResolution = 0x011B,
  kResolutionUnit = 0x0128,
  kDateChanged = 0x0132,
  kExifDirectory = 0x8769,
  kExifVersion = 0x9000,
  kDateTaken = 0x9003,
  kDateDigitized = 0x9004,
};
enum Type : uint16_t { kText = 2, kShort = 3, kLong = 4, kRational = 5, kBytes = 7 };
enum Unit : uint16_t { kNoUnit = 1, kInch = 2, kCentimetre = 3 };

constexpr size_t kEntryBytes = 12;
constexpr std::string_view kDateShape = "0000:00:00 00:00:00";
constexpr double kMetresPerInch = 0.0254;

/// Whether `text` is an EXIF date. Cameras whose clock was never set write zeros or blanks instead.
bool is_date(std::string_view text) {
  const auto fits = [](char c, char shape) { return shape == '0' ? c >= '0' && c <= '9' : c == shape; };
  return std::ranges::equal(text, kDateShape, fits) && !text.starts_with("0000");
}

/// An EXIF image file directory (IFD). Tags that are missing or out of bounds read as zero or empty.
struct Directory {
  std::string_view exif;
  ByteOrder order;
  size_t start;

  uint32_t at(size_t offset, size_t size) const { return integer_at(exif, offset, size, order); }

  size_t find(Tag tag) const {
    for (size_t i = 0, count = start == 0 ? 0 : at(start, 2); i < count; ++i) {
      const size_t entry = start + 2 + i * kEntryBytes;
      if (at(entry, 2) == tag) return entry;
    }
    return exif.size();
  }

  uint32_t integer(Tag tag) const {
    const size_t entry = find(tag);
    return at(entry + 8, at(entry + 2, 2) == kShort ? 2 : 4);
  }

  double rational(Tag tag) const {
    const size_t value = integer(tag);
    return value == 0 || at(value + 4, 4) == 0 ? 0 : static_cast<double>(at(value, 4)) / at(value + 4, 4);
  }

  std::string_view date(Tag tag) const {
    return exif.substr(std::min<size_t>(integer(tag), exif.size()), kDateShape.size());
  }
};

struct Entry {
  Tag tag;
  Type type;
  uint32_t count;
  std::string value;
};

/// Serialises an IFD that will lie at `start`, followed by the values that are too long for their entries.
std::string make_directory(const std::vector<Entry>& entries, size_t start) {
  const size_t values_start = start + 2 + entries.size() * kEntryBytes + 4;
  std::string table = big_endian(entries.size(), 2);
  std::string values;
  for (const auto& [tag, type, count, value] : entries) {
    table += big_endian(tag, 2) + big_endian(type, 2) + big_endian(count, 4);
    if (value.size() <= 4) {
      table += value + std::string(4 - value.size(), '\0');
    } else {
      table += big_endian(values_start + values.size(), 4);
      values += value;
    }
  }
  return table + big_endian(0, 4) + values;
}

bool is_profile_for(std::string_view profile, const Picture& picture) {
  constexpr size_t kHeaderBytes = 132;
  constexpr size_t kMostInJpeg = size_t{255} * 65519;
  return profile.size() >= kHeaderBytes && profile.size() <= kMostInJpeg && profile.substr(36, 4) == "acsp" &&
         profile.substr(16, 4) == (picture.is_gray() ? "GRAY" : "RGB ");
}

}  // namespace

void read_exif(std::string_view exif, Decoded& decoded) {
  if (exif.starts_with(kExifPrefix)) exif.remove_prefix(kExifPrefix.size());
  const ByteOrder order = exif.starts_with("MM") ? ByteOrder::kBig : ByteOrder::kLittle;
  if (integer_at(exif, 2, 2, order) != 42) return;
  const Directory first{exif, order, integer_at(exif, 4, 4, order)};
  const Directory camera{exif, order, first.integer(kExifDirectory)};
  Metadata& metadata = decoded.picture.metadata;

  if (const uint32_t orientation = first.integer(kOrientation); orientation >= 1 && orientation <= 8) {
    decoded.orientation = static_cast<int>(orientation);
  }
  for (const std::string_view date : {first.date(kDateChanged), camera.date(kDateDigitized), camera.date(kDateTaken)}) {
    if (is_date(date)) metadata.date = date;
  }
  if (const uint32_t unit = first.integer(kResolutionUnit); !metadata.density && unit != kNoUnit) {
    const double scale = unit == kCentimetre ? 2.54 : 1;
    metadata.density = Density{first.rational(kXResolution) * scale, first.rational(kYResolution) * scale};
  }
}

std::string make_exif(const Metadata& metadata) {
  constexpr size_t kHeaderBytes = 8;
  std::vector<Entry> entries;
  if (metadata.density) {
    const auto rational = [](double value) { return big_endian(std::lround(value * 1000), 4) + big_endian(1000, 4); };
    entries = {{kXResolution, kRational, 1, rational(metadata.density->x)},
               {kYResolution, kRational, 1, rational(metadata.density->y)},
               {kResolutionUnit, kShort, 1, big_endian(kInch, 2)}};
  }
  std::string camera;
  if (!metadata.date.empty()) {
    entries.push_back({kExifDirectory, kLong, 1, ""});
    const size_t start = kHeaderBytes + make_directory(entries, kHeaderBytes).size();
    entries.back().value = big_endian(start, 4);
    camera = make_directory(
        {{kExifVersion, kBytes, 4, "0232"}, {kDateTaken, kText, kDateShape.size() + 1, metadata.date + '\0'}}, start);
  }
  if (entries.empty()) return "";
  return "MM" + big_endian(42, 2) + big_endian(kHeaderBytes, 4) + make_directory(entries, kHeaderBytes) + camera;
}

Metadata keeping(Metadata metadata, MetadataKept kept) {
  if (kept == MetadataKept::kAll) return metadata;
  if (kept == MetadataKept::kNone) return {std::move(metadata.profile), std::nullopt, ""};
  return {std::move(metadata.profile), metadata.density, std::move(metadata.date), std::move(metadata.date_changed)};
}

Metadata valid_metadata(Metadata metadata, const Picture& picture) {
  const auto is_sane = [](double per_inch) { return per_inch >= 1 && per_inch <= 1e6; };
  if (!is_profile_for(metadata.profile, picture)) metadata.profile.clear();
  if (metadata.density && !(is_sane(metadata.density->x) && is_sane(metadata.density->y))) metadata.density.reset();
  if (!is_date(metadata.date)) metadata.date.clear();
  return metadata;
}

Density density_from_metres(uint32_t x, uint32_t y) {
  const auto per_inch = [](uint32_t value) {
    const double exact = value * kMetresPerInch;
    return std::abs(std::round(exact) - exact) < kMetresPerInch ? std::round(exact) : exact;
  };
  return {per_inch(x), per_inch(y)};
}

uint32_t per_metre(double per_inch) { return std::lround(per_inch / kMetresPerInch); }

}  // namespace gan::media
