#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace gan::media {

/// The largest number of pixels that is read in one picture or video frame.
inline constexpr int64_t kMaxPixels = 250'000'000;

/// Pixels per inch.
struct Density {
  double x, y;

  bool operator==(const Density&) const = default;
};

struct Metadata {
  std::string profile;  ///< ICC bytes, RGB or gray; empty if none
  std::optional<Density> density;
  std::string date;  ///< when taken, as EXIF writes it: "YYYY:MM:DD HH:MM:SS"; empty if unknown
  /// When the file was last changed, written as `date` is. It is read only where `date` is unknown.
  std::string date_changed{};
  // These three may say where and by whom a photo was taken. read_picture fills them only if it is given kAll, and
  // encode_picture writes them with the orientation, size and density of the picture that it is given.
  std::string exif{};  ///< a TIFF header and its directories, without a thumbnail
  std::string xmp{};   ///< an XMP packet
  std::string iptc{};  ///< IPTC-IIM records

  bool operator==(const Metadata&) const = default;
};

/// How much of a photo's metadata its results get.
enum class MetadataKept {
  kBasic,  ///< the profile, the density and the date
  kAll,    ///< also EXIF, XMP and IPTC, and so GPS
  kNone,   ///< only the profile, without which the colours would change
};

/// Returns `metadata` without what `kept` leaves out. `read_picture(path, kept)` has applied it already.
Metadata keeping(Metadata metadata, MetadataKept kept);

/// An upright picture in contiguous rows. Alpha comes last, and is straight: the colours are not multiplied by it.
struct Picture {
  int width = 0, height = 0;
  int channels = 0;  ///< 1 gray, 2 gray and alpha, 3 RGB, 4 RGBA
  int depth = 8;     ///< 8 or 16 bits a sample, in native byte order
  std::vector<uint8_t> samples;
  Metadata metadata{};

  bool has_alpha() const { return channels % 2 == 0; }
  bool is_gray() const { return channels < 3; }
  size_t pixel_count() const { return static_cast<size_t>(width) * height; }
  size_t pixel_bytes() const { return static_cast<size_t>(channels) * depth / 8; }
  size_t row_bytes() const { return width * pixel_bytes(); }
  uint8_t* row(int64_t y) { return samples.data() + y * row_bytes(); }
  const uint8_t* row(int64_t y) const { return samples.data() + y * row_bytes(); }
};

/// A non-owning view of contiguous rows of 8-bit pixels: gray, gray and alpha, RGB or RGBA.
struct PictureView {
  const uint8_t* pixels;
  int width, height, channels;

  size_t row_bytes() const { return static_cast<size_t>(width) * channels; }
  size_t size() const { return row_bytes() * height; }
  Picture copy() const { return {width, height, channels, 8, {pixels, pixels + size()}}; }
};

/// Views a picture. Throws std::invalid_argument unless it has 8 bits, and as many samples as its fields say.
inline PictureView view_of(const Picture& picture) {
  const PictureView view{picture.samples.data(), picture.width, picture.height, picture.channels};
  if (picture.depth != 8 || picture.samples.size() != view.size()) throw std::invalid_argument("no 8-bit picture");
  return view;
}

}  // namespace gan::media
