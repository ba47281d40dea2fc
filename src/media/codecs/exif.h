// EXIF as a set of tags that can be read, changed and written again.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "media/codecs/integers.h"

namespace gan::media {

/// The prefix that comes before EXIF in a JPEG, and by mistake in some other files.
inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};
/// The most EXIF that a JPEG's segment holds after that prefix.
inline constexpr size_t kMostExifInJpeg = 65527;

class Exif {
 public:
  enum Tag : uint16_t {
    kOrientation = 0x0112,
    kXResolution = 0x011A,
    kYResolution = 0x011B,
    kResolutionUnit = 0x0128,
    kDateChanged = 0x0132,
    kXmp = 0x02BC,
    kIptc = 0x83BB,
    kPhotoshopResources = 0x8649,
    kVersion = 0x9000,
    kDateTaken = 0x9003,
    kDateDigitized = 0x9004,
    kSubjectArea = 0x9214,
    kMakerNote = 0x927C,
    kWidth = 0xA002,
    kHeight = 0xA003,
    kSubjectLocation = 0xA214,
  };
  enum Type : uint16_t { kByte = 1, kText = 2, kShort = 3, kLong = 4, kRational = 5, kUndefined = 7 };

  struct Entry {
    uint16_t type;
    std::string value;  ///< in the byte order of its Exif
  };
  /// An image file directory (IFD).
  using Directory = std::map<uint16_t, Entry>;

  /// Parses EXIF, or the first page of a TIFF or BigTIFF, which is laid out alike. What is damaged is passed over, and
  /// so are the thumbnail and the tags that say how pixels are stored.
  explicit Exif(std::string_view block);

  /// A TIFF header and the directories, or nothing if there is no tag. The largest tags are left out until it fits.
  std::string bytes(size_t most = UINT32_MAX) const;

  // A tag that is missing reads as empty or zero.
  static std::string_view value(const Directory& directory, Tag tag);
  uint32_t integer(const Directory& directory, Tag tag) const;
  double rational(const Directory& directory, Tag tag) const;

  static Entry text_entry(const std::string& text) { return {kText, text + '\0'}; }
  Entry integer_entry(Type type, uint32_t value) const;
  Entry rational_entry(double value) const;

  ByteOrder order = ByteOrder::kLittle;
  Directory image, camera, gps, interoperability;

 private:
  std::string serialise() const;

  size_t maker_note_start_ = 0;
};

}  // namespace gan::media
