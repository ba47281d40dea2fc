#include <algorithm>
#include <map>
#include <new>

#include "media/codecs/codecs.h"
#include "media/codecs/metadata.h"
#include "media/codecs/tiff_file.h"

namespace gan::media {
namespace {

void describe_samples(TIFF* tiff, const Picture& picture) {
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, picture.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, picture.height);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, picture.channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, picture.depth);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, picture.is_gray() ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  const uint16_t straight_alpha = EXTRASAMPLE_UNASSALPHA;
  if (picture.has_alpha()) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &straight_alpha);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1);
  TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
}

void add_metadata(TIFF* tiff, const Metadata& metadata) {
  const std::string& profile = metadata.profile;
  const std::optional<Density>& density = metadata.density;
  const std::string& date = metadata.date.empty() ? metadata.date_changed : metadata.date;
  if (!profile.empty()) TIFFSetField(tiff, TIFFTAG_ICCPROFILE, static_cast<uint32_t>(profile.size()), profile.data());
  if (!date.empty()) TIFFSetField(tiff, TIFFTAG_DATETIME, date.c_str());
  TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, density ? RESUNIT_INCH : RESUNIT_NONE);
  TIFFSetField(tiff, TIFFTAG_XRESOLUTION, density ? density->x : 1.0);
  TIFFSetField(tiff, TIFFTAG_YRESOLUTION, density ? density->y : 1.0);
}

/// The tags that libtiff is not asked to write, as a TIFF without pixels. Empty if there are none.
std::string other_tags(const Metadata& metadata) {
  if (!needs_exif(metadata) && metadata.xmp.empty() && metadata.iptc.empty()) return "";
  Exif exif = make_exif(metadata);
  for (const Exif::Tag tag : {Exif::kXResolution, Exif::kYResolution, Exif::kResolutionUnit}) exif.image.erase(tag);
  if (!metadata.xmp.empty()) exif.image[Exif::kXmp] = {Exif::kByte, metadata.xmp};
  // Photoshop declares IPTC as 32-bit numbers, and other programs expect that.
  if (const std::string& iptc = metadata.iptc; !iptc.empty()) {
    exif.image[Exif::kIptc] = {Exif::kLong, iptc + std::string((4 - iptc.size() % 4) % 4, '\0')};
  }
  return exif.bytes();
}

/// Ends the file with a new first directory, which has the entries of `tags` beside libtiff's own. The file holds
/// `tags` at its start, so their offsets are right as they are.
void join_first_directories(std::string& file, std::string_view tags, ByteOrder order) {
  constexpr size_t kEntryBytes = 12;
  std::map<uint32_t, std::string> entries;
  for (const std::string_view part : {tags, std::string_view(file)}) {
    const size_t start = integer_at(part, 4, 4, order);
    for (size_t i = 0; i < integer_at(part, start, 2, order); ++i) {
      const std::string_view entry = part.substr(start + 2 + i * kEntryBytes, kEntryBytes);
      entries.emplace(integer_at(entry, 0, 2, order), entry);
    }
  }
  file.resize(file.size() + file.size() % 2);
  file.replace(4, 4, integer_bytes(file.size(), 4, order));
  file += integer_bytes(entries.size(), 2, order);
  for (const auto& [tag, entry] : entries) file += entry;
  file.append(4, '\0');
}

bool write_strips(TIFF* tiff, const Picture& picture) {
  constexpr size_t kStripBytes = 1 << 18;
  const int rows = static_cast<int>(std::clamp<size_t>(kStripBytes / picture.row_bytes(), 1, picture.height));
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, rows);
  std::vector<uint8_t> strip;  // libtiff may change what it is given.
  for (int y = 0; y < picture.height; y += rows) {
    strip.assign(picture.row(y), picture.row(std::min(y + rows, picture.height)));
    if (TIFFWriteEncodedStrip(tiff, y / rows, strip.data(), std::ssize(strip)) < 0) return false;
  }
  return true;
}

}  // namespace

std::string encode_tiff(const Picture& picture, const Metadata& metadata) {
  constexpr size_t kMostWithoutBigTiff = 4'000'000'000;
  constexpr size_t kHeaderBytes = 8;
  const bool is_big = picture.samples.size() > kMostWithoutBigTiff;
  std::string tags = is_big ? "" : other_tags(metadata);
  const ByteOrder order = tags.starts_with("MM") ? ByteOrder::kBig : ByteOrder::kLittle;
  std::string bytes;
  {
    TiffFile file(bytes, is_big ? "w8" : order == ByteOrder::kBig ? "wb" : "wl");
    if (file.get() == nullptr) fail_encoding("TIFF", file.take_complaint());
    if (!tags.empty() &&
        TIFFGetWriteProc(file.get())(&file, &tags[kHeaderBytes], std::ssize(tags) - kHeaderBytes) < 0) {
      throw std::bad_alloc();
    }
    describe_samples(file.get(), picture);
    add_metadata(file.get(), metadata);
    if (!write_strips(file.get(), picture) || TIFFFlush(file.get()) == 0) fail_encoding("TIFF", file.take_complaint());
  }
  if (!tags.empty()) join_first_directories(bytes, tags, order);
  return bytes;
}

}  // namespace gan::media
