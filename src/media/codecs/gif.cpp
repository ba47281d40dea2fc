// stb_image undoes a GIF's compression and interlacing. It reads a file that is cut short as if it were whole, and
// swaps red and blue in the background, so the blocks are walked and the palette is applied here.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_GIF
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#include <stb/stb_image.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <utility>

#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/integers.h"

namespace gan::media {
namespace {

constexpr uint8_t kHasPalette = 0x80, kInterlaced = 0x40;

struct Frame {
  int left = 0, top = 0, width = 0, height = 0;
  bool interlaced = false;
  int transparent = -1;  ///< an index into the palette
  std::string_view palette, compressed;
};

/// What a GIF holds up to its second frame.
class Blocks {
 public:
  explicit Blocks(std::string_view file) : rest_(file) {
    take(6);
    width = number(2);
    height = number(2);
    const int flags = number(1);
    take(2);
    first.palette = take_palette(flags);
    while (rest_.starts_with('!')) read_extension(first);
    if (number(1) != ',') fail_damaged("GIF", "it has no picture");
    read_first_frame();
    try {
      for (Frame next; rest_.starts_with('!');) read_extension(next);
      animated = rest_.starts_with(',');
    } catch (const CodecError&) {
      animated = false;  // The file ends within a comment or the like, after its only picture.
    }
  }

  int width = 0, height = 0;
  Frame first;
  bool animated = false;
  Metadata metadata;

 private:
  std::string_view take(size_t size) {
    if (size > rest_.size()) fail_damaged("GIF", "it ends too soon");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  int number(size_t size) { return static_cast<int>(integer_at(take(size), 0, size, ByteOrder::kLittle)); }

  std::string_view take_palette(int flags) { return take((flags & kHasPalette) != 0 ? 6U << (flags & 7) : 0); }

  /// Takes a run of sub-blocks, each of which follows its length, and returns what they hold.
  std::string take_sub_blocks() {
    std::string joined;
    while (const int size = number(1)) joined += take(size);
    return joined;
  }

  void read_extension(Frame& frame) {
    constexpr int kGraphicControl = 0xF9;
    take(1);
    const int label = number(1);
    const std::string_view start = rest_;
    const std::string data = take_sub_blocks();
    if (label == kGraphicControl && data.size() >= 4) {
      frame.transparent = (data[0] & 1) != 0 ? static_cast<uint8_t>(data[3]) : -1;
    } else if (data.starts_with("ICCRGBG1012")) {
      metadata.profile = data.substr(11);
    } else if (start.starts_with("\x0BXMP DataXMP")) {
      // XMP is not cut into sub-blocks. A ramp of bytes after it leads a reader that thinks so to the end.
      const std::string_view packet = start.substr(12, start.size() - rest_.size() - 12);
      metadata.xmp = packet.substr(0, packet.find("\x01\xFF\xFE"));
    }
  }

  void read_first_frame() {
    for (int* field : {&first.left, &first.top, &first.width, &first.height}) *field = number(2);
    const int flags = number(1);
    first.interlaced = (flags & kInterlaced) != 0;
    if ((flags & kHasPalette) != 0) first.palette = take_palette(flags);
    const std::string_view start = rest_;
    take(1);
    while (const int size = number(1)) take(size);
    first.compressed = start.substr(0, start.size() - rest_.size());
  }

  std::string_view rest_;
};

/// Has stb decode the frame alone, under a palette that gives each index as its red. Returns RGBA, in which the pixels
/// that the file lacks are transparent.
std::unique_ptr<uint8_t, decltype(&stbi_image_free)> decode_indices(const Frame& frame) {
  const std::string size =
      integer_bytes(frame.width, 2, ByteOrder::kLittle) + integer_bytes(frame.height, 2, ByteOrder::kLittle);
  std::string gif = concat("GIF89a", size, '\x87', '\0', '\0');
  for (int index = 0; index < 256; ++index) gif.append(3, static_cast<char>(index));
  gif +=
      concat(',', std::string(4, '\0'), size, static_cast<char>(frame.interlaced ? kInterlaced : 0), frame.compressed);
  int width = 0, height = 0, channels = 0;
  return {stbi_load_from_memory(reinterpret_cast<const uint8_t*>(gif.data()),
                                static_cast<int>(std::min<size_t>(gif.size(), INT_MAX)), &width, &height, &channels, 4),
          stbi_image_free};
}

}  // namespace

Decoded decode_gif(std::string_view file) {
  Blocks blocks(file);
  const Frame& frame = blocks.first;
  const int width = std::max(blocks.width, frame.left + frame.width);
  const int height = std::max(blocks.height, frame.top + frame.height);
  check_pixel_count(width, height);
  check_pixel_count(frame.width, frame.height);
  if (frame.palette.empty()) fail_damaged("GIF", "it has no palette");
  const auto indices = decode_indices(frame);
  if (!indices) fail_damaged("GIF", "its pixels cannot be decoded");

  // What the frame leaves of the canvas is transparent, as in a browser.
  const bool has_alpha = frame.transparent >= 0 || frame.width < width || frame.height < height;
  Decoded decoded;
  Picture& picture = decoded.picture;
  picture = blank_picture(width, height, has_alpha ? 4 : 3, 8);
  std::string palette(frame.palette);
  palette.resize(3 * 256);
  const uint8_t* from = indices.get();
  for (int y = 0; y < frame.height; ++y) {
    uint8_t* to = picture.row(frame.top + y) + frame.left * picture.channels;
    for (int x = 0; x < frame.width; ++x, from += 4) {
      if (from[3] == 0) fail_damaged("GIF", "pixels are missing");
      to = std::copy_n(&palette[3 * from[0]], 3, to);
      if (has_alpha) *to++ = std::cmp_equal(from[0], frame.transparent) ? 0 : UINT8_MAX;
    }
  }
  picture.metadata = std::move(blocks.metadata);
  if (blocks.animated) warn_of_animation(decoded, "GIF");
  return decoded;
}

}  // namespace gan::media
