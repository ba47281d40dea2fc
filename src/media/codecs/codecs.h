// The image decoders and encoders behind read_picture and encode_picture.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "media/picture.h"

namespace gan::media {

/// An error whose message is a cause and a cure, which the caller puts after the file's name.
class CodecError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void fail_damaged(std::string_view format, std::string_view detail);
/// `what` completes "this is", as in "a 12-bit JPEG".
[[noreturn]] void fail_unsupported(std::string_view what);
[[noreturn]] void fail_encoding(std::string_view format, std::string_view detail);

/// Throws a CodecError if there are no pixels, or more than kMaxPixels.
void check_pixel_count(int64_t width, int64_t height);
/// Allocates a black picture, once check_pixel_count has passed its size.
Picture blank_picture(int64_t width, int64_t height, int channels, int depth);

/// A picture as its file holds it: not yet upright, and with metadata that nobody has checked.
struct Decoded {
  Picture picture;
  int orientation = 1;  ///< the EXIF orientation, where 1 is upright
  std::vector<std::string> warnings{};
};

/// Whether a file that is cut short may lack this many of its last rows: 2% of them or one `block`, whichever is more,
/// and never over a quarter.
bool is_small_loss(int lost_rows, int block, int height);
void warn_of_missing_end(Decoded& decoded, std::string_view format, int lost_rows);
void warn_of_animation(Decoded& decoded, std::string_view format);

/// Whether the file starts as a TIFF or a BigTIFF does.
bool is_tiff(std::string_view file);
/// Whether the file starts as a HEIC or an AVIF does.
bool is_heif(std::string_view file);

Decoded decode_bmp(std::string_view file);
Decoded decode_gif(std::string_view file);
Decoded decode_heif(std::string_view file);
Decoded decode_jpeg(std::string_view file);
Decoded decode_png(std::string_view file);
Decoded decode_tiff(std::string_view file);
Decoded decode_webp(std::string_view file);

// The encoders take samples that the format can hold, and valid metadata, which stands in for the picture's own.
std::string encode_jpeg(const Picture& picture, const Metadata& metadata, int quality);
std::string encode_png(const Picture& picture, const Metadata& metadata);
std::string encode_tiff(const Picture& picture, const Metadata& metadata);
/// Without a quality it is lossless.
std::string encode_webp(const Picture& picture, const Metadata& metadata, std::optional<int> quality);

/// Encodes a rendered picture without copying it.
std::string encode_png(const PictureView& picture);
/// Inserts a chunk straight after the header of a PNG file.
void add_png_chunk(std::string& file, std::string_view type, std::string_view data);

/// Returns the WebP file with `more` chunks added, each a FourCC and its bytes. Empty chunks are left out.
std::string with_webp_chunks(std::string_view file,
                             std::initializer_list<std::pair<const char*, std::string_view>> more);
/// The bytes of the chunk `name`. Empty if there is no such chunk, or if the file is not a whole WebP.
std::string_view find_webp_chunk(std::string_view file, const char* name);

}  // namespace gan::media
