#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/colour.h"
#include "media/codecs/metadata.h"
#include "media/codecs/samples.h"
#include "media/codecs/tiff_file.h"

namespace gan::media {
namespace {

/// How the samples of the first page are stored.
struct Layout {
  explicit Layout(const TiffFile& file)
      : width(file.field<uint32_t>(TIFFTAG_IMAGEWIDTH)),
        height(file.field<uint32_t>(TIFFTAG_IMAGELENGTH)),
        bits(file.field<uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)),
        samples(file.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)),
        photometric(file.field<uint16_t>(TIFFTAG_PHOTOMETRIC, samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB)),
        compression(file.field<uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE)),
        planar(file.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE),
        tiled(TIFFIsTiled(file.get()) != 0),
        block_width(tiled ? file.field<uint32_t>(TIFFTAG_TILEWIDTH) : width),
        block_height(tiled ? file.field<uint32_t>(TIFFTAG_TILELENGTH)
                           : std::min<int64_t>(height, file.field<uint32_t>(TIFFTAG_ROWSPERSTRIP, height))) {
    const int colours = photometric == PHOTOMETRIC_SEPARATED                       ? 4
                        : photometric == PHOTOMETRIC_RGB || is_ycbcr() || is_lab() ? 3
                                                                                   : 1;
    for (int i = 0; i < colours; ++i) kept.push_back(i);
    // An extra sample that is declared as other than alpha is a saved selection, or a scanner's infrared.
    uint16_t count = 0;
    const uint16_t* kinds = nullptr;
    TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (uint16_t i = 0; i < count && !has_alpha; ++i) {
      premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
      has_alpha = premultiplied || kinds[i] == EXTRASAMPLE_UNASSALPHA;
      if (has_alpha) kept.push_back(samples - count + i);
    }
    if (count == 0 && colours == 3 && samples == 4) {  // Some programs write RGBA and declare nothing.
      has_alpha = true;
      kept.push_back(3);
    }
  }

  bool is_ycbcr() const { return photometric == PHOTOMETRIC_YCBCR; }
  bool is_lab() const {
    return (photometric == PHOTOMETRIC_CIELAB || photometric == PHOTOMETRIC_ICCLAB) && samples >= 3;
  }
  int depth() const { return bits > 8 ? 16 : 8; }

  int64_t width, height;
  int bits, samples, photometric, compression;
  bool planar, tiled;
  int64_t block_width, block_height;  ///< the size of a tile or a strip
  std::vector<int> kept;              ///< which of a pixel's samples are its colours, and then its alpha
  bool has_alpha = false, premultiplied = false;
};

void check_readable(const TiffFile& file, const Layout& layout) {
  const auto format = file.field<uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  if (file.field<const uint8_t*>(TIFFTAG_DNGVERSION) != nullptr) fail_unsupported("a camera's raw file");
  if (format == SAMPLEFORMAT_IEEEFP) fail_unsupported("a floating-point TIFF");
  if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) fail_unsupported("a TIFF of signed samples");
  if (layout.bits > 16) fail_unsupported(concat("a TIFF of ", layout.bits, " bits a sample"));
  if (layout.samples > 16) fail_unsupported(concat("a TIFF of ", layout.samples, " channels"));
  if (TIFFIsCODECConfigured(layout.compression) == 0) {
    fail_unsupported(concat("a TIFF with compression number ", layout.compression));
  }
  check_pixel_count(layout.width, layout.height);
  const auto suits = [](int64_t block, int64_t side) {
    return block > 0 && block <= std::max<int64_t>(2 * side, 4096);
  };
  if (!suits(layout.block_width, layout.width) || !suits(layout.block_height, layout.height) ||
      layout.block_width * layout.block_height > 2 * kMaxPixels) {
    fail_damaged("TIFF", "its strips or tiles do not suit its size");
  }
  if (layout.bits < 1 || std::ssize(layout.kept) > layout.samples) fail_damaged("TIFF", "it has too few samples");
}

/// Sample number `index` of a row, stretched from `bits` to 8 or 16 bits.
uint32_t unpack(const uint8_t* row, size_t index, int bits) {
  if (bits == 8) return row[index];
  if (bits == 16) {
    uint16_t value = 0;
    std::memcpy(&value, row + 2 * index, 2);
    return value;
  }
  uint32_t value = 0;
  for (size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
    value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  const uint32_t most = (1U << bits) - 1;
  return (value * (bits > 8 ? 65535 : 255) + most / 2) / most;
}

/// Copies the kept samples of one strip or tile, which holds only `plane` if the file is planar.
void place_block(const Layout& layout, const uint8_t* block, int64_t left, int64_t top, int plane, Picture& picture) {
  const int64_t step = layout.planar ? 1 : layout.samples;
  const int64_t row_bytes = (layout.block_width * step * layout.bits + 7) / 8;
  const int64_t columns = std::min(layout.block_width, layout.width - left);
  for (int64_t y = top; y < std::min(top + layout.block_height, layout.height); ++y, block += row_bytes) {
    for (int channel = 0; channel < picture.channels; ++channel) {
      if (layout.planar && layout.kept[channel] != plane) continue;
      const int64_t from = layout.planar ? 0 : layout.kept[channel];
      const int64_t to = (y * layout.width + left) * picture.channels + channel;
      for (int64_t x = 0; x < columns; ++x) {
        set_sample(picture, to + x * picture.channels, unpack(block, from + x * step, layout.bits));
      }
    }
  }
}

void check_decoding(TiffFile& file, bool succeeded) {
  const std::string complaint = file.take_complaint();
  if (!succeeded || !complaint.empty()) fail_damaged("TIFF", complaint.empty() ? "pixels are missing" : complaint);
}

Picture read_samples(TiffFile& file, const Layout& layout) {
  TIFF* tiff = file.get();
  Picture picture = blank_picture(layout.width, layout.height, static_cast<int>(layout.kept.size()), layout.depth());
  const int64_t row_bytes = (layout.block_width * (layout.planar ? 1 : layout.samples) * layout.bits + 7) / 8;
  std::vector<uint8_t> block(row_bytes * layout.block_height);
  for (const int plane : layout.planar ? layout.kept : std::vector{0}) {
    for (int64_t top = 0; top < layout.height; top += layout.block_height) {
      for (int64_t left = 0; left < layout.width; left += layout.block_width) {
        const tmsize_t size =
            layout.tiled
                ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), block.data(), std::ssize(block))
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block.data(), std::ssize(block));
        check_decoding(file, size >= row_bytes * std::min(layout.block_height, layout.height - top));
        place_block(layout, block.data(), left, top, plane, picture);
      }
    }
  }
  return picture;
}

Picture apply_palette(const TiffFile& file, const Layout& layout, const Picture& indices) {
  const uint16_t* map[3] = {};
  if (layout.bits > 8 || TIFFGetField(file.get(), TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]) == 0) {
    fail_unsupported("a TIFF whose palette is missing or has over 256 colours");
  }
  const int most = (1 << layout.bits) - 1;
  // Some programs fill the 16-bit table with 8-bit values.
  const auto is_wide = [&](const uint16_t* table) { return *std::max_element(table, table + most + 1) > 255; };
  const int shift = std::ranges::any_of(map, is_wide) ? 8 : 0;
  Picture picture = blank_picture(indices.width, indices.height, indices.channels + 2, 8);
  uint8_t* out = picture.row(0);
  for (size_t i = 0; i < indices.samples.size(); i += indices.channels) {
    for (const uint16_t* table : map) *out++ = table[(indices.samples[i] * most + 127) / 255] >> shift;
    if (layout.has_alpha) *out++ = indices.samples[i + 1];
  }
  return picture;
}

/// Reads through libtiff's conversion to 8-bit RGB: for subsampled YCbCr and the JPEG of old scanners.
Picture read_converted(TiffFile& file, const Layout& layout) {
  if (char reason[1024]; TIFFRGBAImageOK(file.get(), reason) == 0) {
    fail_unsupported(concat("a TIFF in colour space number ", layout.photometric));
  }
  Picture picture = blank_picture(layout.width, layout.height, 3, 8);
  std::vector<uint32_t> pixels(picture.pixel_count());
  const int as_stored = file.field<uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  check_decoding(file, TIFFReadRGBAImageOriented(file.get(), picture.width, picture.height, pixels.data(), as_stored,
                                                 /*stop_on_error=*/1) != 0);
  uint8_t* out = picture.row(0);
  for (const uint32_t pixel : pixels) {
    for (const uint32_t value : {TIFFGetR(pixel), TIFFGetG(pixel), TIFFGetB(pixel)}) *out++ = value;
  }
  return picture;
}

Picture read_pixels(TiffFile& file, const Layout& layout) {
  if (layout.is_ycbcr() && layout.compression == COMPRESSION_JPEG && !layout.planar) {
    TIFFSetField(file.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  } else if ((layout.photometric > PHOTOMETRIC_SEPARATED && !layout.is_lab()) ||
             layout.photometric == PHOTOMETRIC_MASK) {
    return read_converted(file, layout);
  }
  Picture picture = read_samples(file, layout);
  if (layout.photometric == PHOTOMETRIC_PALETTE) return apply_palette(file, layout, picture);
  if (layout.premultiplied && !layout.is_lab()) unpremultiply(picture);
  if (layout.is_lab()) lab_to_rgb(picture, /*is_signed=*/layout.photometric == PHOTOMETRIC_CIELAB);
  if (layout.photometric == PHOTOMETRIC_MINISWHITE) {
    for (size_t i = 0; i < picture.pixel_count() * picture.channels; i += picture.channels) {
      set_sample(picture, i, full_scale(picture) - sample(picture, i));
    }
  }
  return picture;
}

Metadata read_metadata(const TiffFile& file) {
  Metadata metadata;
  uint32_t size = 0;
  if (const char* profile = nullptr; TIFFGetField(file.get(), TIFFTAG_ICCPROFILE, &size, &profile) != 0) {
    metadata.profile.assign(profile, size);
  }
  if (const auto unit = file.field<uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH); unit != RESUNIT_NONE) {
    const double scale = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
    metadata.density =
        Density{file.field<float>(TIFFTAG_XRESOLUTION) * scale, file.field<float>(TIFFTAG_YRESOLUTION) * scale};
  }
  return metadata;
}

/// Whether another page follows; thumbnails and masks do not count. Moves libtiff off the first page.
bool has_more_pages(const TiffFile& file) {
  while (TIFFReadDirectory(file.get()) != 0) {
    if ((file.field<uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) return true;
  }
  return false;
}

}  // namespace

bool is_tiff(std::string_view file) {
  using namespace std::string_view_literals;
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, file.substr(0, 4)) > 0;
}

Decoded decode_tiff(std::string_view file) {
  TiffFile tiff(file);
  // libtiff complains of tags that it then does without.
  if (const std::string complaint = tiff.take_complaint(); tiff.get() == nullptr) fail_damaged("TIFF", complaint);
  const Layout layout(tiff);
  check_readable(tiff, layout);

  Decoded decoded;
  decoded.picture = read_pixels(tiff, layout);
  decoded.picture.metadata = read_metadata(tiff);
  if (layout.photometric == PHOTOMETRIC_SEPARATED) cmyk_to_rgb(decoded, /*inverted=*/false);
  decoded.orientation = tiff.field<uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  read_exif(file, decoded);  // A TIFF is laid out as EXIF is.
  if (has_more_pages(tiff)) decoded.warnings.emplace_back("this TIFF has several pages. Only the first is read.");
  return decoded;
}

}  // namespace gan::media
