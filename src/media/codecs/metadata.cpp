#include "media/codecs/metadata.h"

#include <algorithm>
#include <cmath>

#include "media/codecs/iptc.h"
#include "media/codecs/samples.h"
#include "media/codecs/xmp.h"

namespace gan::media {
namespace {

enum Unit : uint16_t { kNoUnit = 1, kInch = 2, kCentimetre = 3 };

constexpr std::string_view kDateShape = "0000:00:00 00:00:00";
constexpr double kMetresPerInch = 0.0254;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Whether `text` is an EXIF date. Cameras whose clock was never set write zeros or blanks instead.
bool is_date(std::string_view text) {
  const auto fits = [](char c, char shape) { return shape == '0' ? is_digit(c) : c == shape; };
  return std::ranges::equal(text, kDateShape, fits) && !text.starts_with("0000");
}

/// Writes a date as EXIF does, whatever its separators. Of an old photo, often only the year or the month is known,
/// and it is then given their first day. Empty if there is no year.
std::string as_exif_date(std::string_view text) {
  std::string date = "0000:01:01 00:00:00";
  for (size_t start = 0, end = 4; end <= std::min(text.size(), date.size()); start = end + 1, end += 3) {
    const std::string_view field = text.substr(start, end - start);
    if (!std::ranges::all_of(field, is_digit) || (end < text.size() && is_digit(text[end]))) break;
    if (field != "00") date.replace(start, field.size(), field);
  }
  return is_date(date) ? date : "";
}

std::string first_date(std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    if (std::string date = as_exif_date(text); !date.empty()) return date;
  }
  return "";
}

bool is_profile_for(std::string_view profile, const Picture& picture) {
  constexpr size_t kHeaderBytes = 132;
  constexpr size_t kMostInJpeg = size_t{255} * 65519;
  return profile.size() >= kHeaderBytes && profile.size() <= kMostInJpeg && profile.substr(36, 4) == "acsp" &&
         profile.substr(16, 4) == (picture.is_gray() ? "GRAY" : "RGB ");
}

std::string refreshed_exif(std::string_view block, const Picture& picture) {
  Exif exif(block);
  const auto update = [&](Exif::Directory& directory, Exif::Tag tag, Exif::Type type, int value) {
    if (directory.contains(tag)) directory[tag] = exif.integer_entry(type, value);
  };
  update(exif.image, Exif::kOrientation, Exif::kShort, 1);
  update(exif.camera, Exif::kWidth, Exif::kLong, picture.width);
  update(exif.camera, Exif::kHeight, Exif::kLong, picture.height);
  for (const Exif::Tag in_old_pixels : {Exif::kSubjectArea, Exif::kSubjectLocation}) exif.camera.erase(in_old_pixels);
  return exif.bytes();
}

}  // namespace

void read_exif(std::string_view block, Decoded& decoded) {
  Exif exif(block);
  Metadata& metadata = decoded.picture.metadata;
  if (const uint32_t orientation = exif.integer(exif.image, Exif::kOrientation); orientation >= 1 && orientation <= 8) {
    decoded.orientation = static_cast<int>(orientation);
  }
  if (const uint32_t unit = exif.integer(exif.image, Exif::kResolutionUnit); !metadata.density && unit != kNoUnit) {
    const double scale = unit == kCentimetre ? 2.54 : 1;
    metadata.density = Density{exif.rational(exif.image, Exif::kXResolution) * scale,
                               exif.rational(exif.image, Exif::kYResolution) * scale};
  }
  if (metadata.xmp.empty()) metadata.xmp = Exif::value(exif.image, Exif::kXmp);
  for (const Exif::Tag tag : {Exif::kIptc, Exif::kPhotoshopResources}) {
    if (metadata.iptc.empty()) metadata.iptc = iptc_records(Exif::value(exif.image, tag));
  }
  exif.camera.insert(exif.image.extract(Exif::kDateTaken));  // TIFF/EP has it in the first directory.
  for (const Exif::Tag taken : {Exif::kXResolution, Exif::kYResolution, Exif::kResolutionUnit, Exif::kXmp, Exif::kIptc,
                                Exif::kPhotoshopResources}) {
    exif.image.erase(taken);
  }
  metadata.exif = exif.bytes();
}

void read_dates(Metadata& metadata) {
  const Exif exif(metadata.exif);
  const XmpDates xmp = dates_in_xmp(metadata.xmp);
  metadata.date =
      first_date({Exif::value(exif.camera, Exif::kDateTaken), xmp.original, xmp.created, date_in_iptc(metadata.iptc),
                  Exif::value(exif.camera, Exif::kDateDigitized), xmp.digitized});
  if (metadata.date.empty()) {
    metadata.date_changed = first_date({Exif::value(exif.image, Exif::kDateChanged), xmp.changed});
  }
}

Metadata upright(Metadata metadata, int orientation) {
  if (metadata.density && turn_of(orientation).transposed) std::swap(metadata.density->x, metadata.density->y);
  metadata.xmp = with_upright_regions(std::move(metadata.xmp), orientation);
  return metadata;
}

bool needs_exif(const Metadata& metadata) {
  return !metadata.date.empty() || !metadata.date_changed.empty() || !metadata.exif.empty();
}

Exif make_exif(const Metadata& metadata) {
  Exif exif(metadata.exif);
  if (metadata.density) {
    exif.image[Exif::kXResolution] = exif.rational_entry(metadata.density->x);
    exif.image[Exif::kYResolution] = exif.rational_entry(metadata.density->y);
    exif.image[Exif::kResolutionUnit] = exif.integer_entry(Exif::kShort, kInch);
  }
  if (!metadata.date_changed.empty()) exif.image[Exif::kDateChanged] = Exif::text_entry(metadata.date_changed);
  if (!metadata.date.empty()) {
    exif.camera.emplace(Exif::kVersion, Exif::Entry{Exif::kUndefined, "0232"});
    exif.camera[Exif::kDateTaken] = Exif::text_entry(metadata.date);
  }
  return exif;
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
  if (!is_date(metadata.date_changed)) metadata.date_changed.clear();
  if (!metadata.exif.empty()) metadata.exif = refreshed_exif(metadata.exif, picture);
  if (!metadata.xmp.empty()) metadata.xmp = refreshed_xmp(std::move(metadata.xmp), picture.width, picture.height);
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
