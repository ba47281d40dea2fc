#include <algorithm>

#include "media/codecs/codecs.h"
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
  const auto& [profile, density, date, date_changed, exif, xmp, iptc] = metadata;
  if (!profile.empty()) TIFFSetField(tiff, TIFFTAG_ICCPROFILE, static_cast<uint32_t>(profile.size()), profile.data());
  if (!date.empty()) TIFFSetField(tiff, TIFFTAG_DATETIME, date.c_str());
  TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, density ? RESUNIT_INCH : RESUNIT_NONE);
  TIFFSetField(tiff, TIFFTAG_XRESOLUTION, density ? density->x : 1.0);
  TIFFSetField(tiff, TIFFTAG_YRESOLUTION, density ? density->y : 1.0);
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
  std::string bytes;
  {
    TiffFile file(bytes, picture.samples.size() > kMostWithoutBigTiff ? "w8" : "w");
    if (file.get() == nullptr) fail_encoding("TIFF", file.take_complaint());
    describe_samples(file.get(), picture);
    add_metadata(file.get(), metadata);
    if (!write_strips(file.get(), picture) || TIFFFlush(file.get()) == 0) fail_encoding("TIFF", file.take_complaint());
  }
  return bytes;
}

}  // namespace gan::media
