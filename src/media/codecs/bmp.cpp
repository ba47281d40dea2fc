// A BMP decoder of our own, because stb_image paints the missing part of a cut-short file black, refuses RLE,
// and misreads OS/2 palettes.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/integers.h"
#include "media/codecs/metadata.h"

namespace gan::media {
namespace {

enum Compression : uint8_t { kNone = 0, kRuns8 = 1, kRuns4 = 2, kMasks = 3, kMasksWithAlpha = 6 };

constexpr size_t kInfoStart = 14;
constexpr size_t kOs2InfoBytes = 12;

class Decoder {
 public:
  explicit Decoder(std::string_view file) : file_(file), info_bytes_(at(kInfoStart, 4)), start_(at(10, 4)) {
    if (start_ < kInfoStart + info_bytes_ || start_ >= file_.size()) fail_damaged("BMP", "it has no pixels");
    const bool is_os2 = info_bytes_ == kOs2InfoBytes;
    width_ = is_os2 ? at(18, 2) : int64_t{static_cast<int32_t>(at(18, 4))};
    const int64_t height = is_os2 ? at(20, 2) : int64_t{static_cast<int32_t>(at(22, 4))};
    height_ = std::abs(height);
    top_down_ = height < 0;
    bits_ = at(is_os2 ? 24 : 28, 2);
    compression_ = info(30);
    check_pixel_count(width_, height_);
    if (bits_ <= 8) read_palette(is_os2 ? 3 : 4);
  }

  Picture decode() {
    const auto has_bits = [&](std::initializer_list<uint32_t> list) { return std::ranges::count(list, bits_) > 0; };
    if (compression_ == kNone && has_bits({1, 2, 4, 8})) {
      read_indices();
    } else if ((compression_ == kRuns8 && bits_ == 8) || (compression_ == kRuns4 && bits_ == 4)) {
      read_runs();
    } else if (compression_ == kNone && has_bits({16, 24, 32})) {
      read_colours(bits_ == 16 ? Masks{0x7C00, 0x3E0, 0x1F, 0} : Masks{0xFF0000, 0xFF00, 0xFF, 0});
    } else if ((compression_ == kMasks || compression_ == kMasksWithAlpha) && has_bits({16, 32})) {
      read_colours({at(54, 4), at(58, 4), at(62, 4), compression_ == kMasksWithAlpha ? at(66, 4) : info(66)});
    } else {
      fail_unsupported(concat("a BMP of ", bits_, " bits with compression number ", compression_));
    }
    picture_.metadata.density = density_from_metres(info(38), info(42));
    constexpr uint32_t kEmbeddedProfile = 0x4D424544;
    if (const size_t profile = kInfoStart + info(126); info(70) == kEmbeddedProfile && profile < file_.size()) {
      picture_.metadata.profile = file_.substr(profile, info(130));
    }
    return std::move(picture_);
  }

 private:
  using Masks = std::array<uint32_t, 4>;

  uint32_t at(size_t offset, size_t size) const { return integer_at(file_, offset, size, ByteOrder::kLittle); }
  /// Reads a 32-bit field that only the longer headers have. Zero if this file's header lacks it.
  uint32_t info(size_t offset) const { return offset + 4 <= kInfoStart + info_bytes_ ? at(offset, 4) : 0; }
  uint8_t* row(int64_t stored) { return picture_.row(top_down_ ? stored : height_ - 1 - stored); }

  void require(size_t end) const {
    if (end > file_.size()) fail_damaged("BMP", "it ends too soon");
  }

  /// The row stride in bytes. Throws unless the file holds every row.
  size_t checked_stride() const {
    const size_t stride = (width_ * bits_ + 31) / 32 * 4;
    require(start_ + stride * (height_ - 1) + (width_ * bits_ + 7) / 8);
    return stride;
  }

  void read_palette(size_t entry_bytes) {
    const size_t first = kInfoStart + info_bytes_;
    const size_t count = std::min<size_t>((start_ - first) / entry_bytes, 1U << bits_);
    if (count == 0) fail_damaged("BMP", "it has no palette");
    for (size_t i = 0; i < count; ++i) {
      palette_[i] = at(first + i * entry_bytes, 3);
      if (palette_[i] != (palette_[i] & 0xFF) * 0x010101) palette_channels_ = 3;
    }
  }

  /// Palette index number `i` of those that are packed from byte `offset` on.
  uint32_t index_at(size_t offset, size_t i) const {
    return at(offset + i * bits_ / 8, 1) >> (8 - bits_ - i * bits_ % 8) & ((1U << bits_) - 1);
  }

  void paint(int64_t x, int64_t y, uint32_t index) {
    uint8_t* pixel = row(y) + x * palette_channels_;
    for (int c = 0; c < palette_channels_; ++c) pixel[c] = palette_[index] >> (16 - 8 * c);
  }

  void read_indices() {
    const size_t stride = checked_stride();
    picture_ = blank_picture(width_, height_, palette_channels_, 8);
    for (int64_t y = 0; y < height_; ++y) {
      for (int64_t x = 0; x < width_; ++x) paint(x, y, index_at(start_ + y * stride, x));
    }
  }

  /// Decodes RLE4 or RLE8. Pixels that the runs skip stay black.
  void read_runs() {
    enum Escape : uint8_t { kEndOfRow, kEndOfPicture, kSkip };
    picture_ = blank_picture(width_, height_, palette_channels_, 8);
    size_t next = start_;
    const auto take = [&](size_t bytes) {
      require(next + bytes);
      return std::exchange(next, next + bytes);
    };
    for (int64_t x = 0, y = 0; y < height_;) {
      const size_t pair = take(2);
      const uint32_t count = at(pair, 1), code = at(pair + 1, 1);
      if (count > 0) {
        for (size_t i = 0; i < count && x < width_; ++i) paint(x++, y, index_at(pair + 1, i % (8 / bits_)));
      } else if (code == kEndOfRow) {
        x = 0;
        ++y;
      } else if (code == kEndOfPicture) {
        return;
      } else if (code == kSkip) {
        x += at(take(1), 1);
        y += at(take(1), 1);
      } else {
        const size_t literal = take((code * bits_ + 15) / 16 * 2);
        for (size_t i = 0; i < code && x < width_; ++i) paint(x++, y, index_at(literal, i));
      }
    }
  }

  void read_colours(const Masks& masks) {
    const size_t stride = checked_stride();
    const auto pixel_at = [&](int64_t x, int64_t y) { return at(start_ + y * stride + x * bits_ / 8, bits_ / 8); };
    if (masks[0] == 0 || masks[1] == 0 || masks[2] == 0) fail_damaged("BMP", "a colour has no bits");
    // Some programs declare alpha and leave it zero.
    bool has_alpha = false;
    for (int64_t i = 0; i < width_ * height_ && masks[3] != 0 && !has_alpha; ++i) {
      has_alpha = (pixel_at(i % width_, i / width_) & masks[3]) != 0;
    }
    picture_ = blank_picture(width_, height_, has_alpha ? 4 : 3, 8);
    for (int64_t y = 0; y < height_; ++y) {
      uint8_t* out = row(y);
      for (int64_t x = 0; x < width_; ++x) {
        const uint64_t pixel = pixel_at(x, y);
        for (int c = 0; c < picture_.channels; ++c) *out++ = ((pixel & masks[c]) * 255 + masks[c] / 2) / masks[c];
      }
    }
  }

  std::string_view file_;
  size_t info_bytes_, start_;
  int64_t width_, height_;
  bool top_down_;
  uint32_t bits_, compression_;
  std::array<uint32_t, 256> palette_{};
  int palette_channels_ = 1;
  Picture picture_;
};

}  // namespace

Decoded decode_bmp(std::string_view file) {
  Decoded decoded;
  decoded.picture = Decoder(file).decode();
  return decoded;
}

}  // namespace gan::media
