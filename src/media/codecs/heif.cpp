// HEIC and AVIF, which are HEVC and AV1 pictures in a HEIF file, through libheif.
#include <libheif/heif.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/colour.h"
#include "media/codecs/heif_boxes.h"
#include "media/codecs/metadata.h"
#include "media/codecs/samples.h"

namespace gan::media {
namespace {

/// libheif's own limit on a picture's width and height.
constexpr int kLongestSide = 32768;

bool is_avif(std::string_view file) {
  const std::string_view brands = file.substr(0, integer_at(file, 0, 4, ByteOrder::kBig));
  return brands.find("avi") != std::string_view::npos;
}

class Decoder {
 public:
  explicit Decoder(std::string_view file)
      : file_(file), brand_(file.substr(8, 4)), format_(is_avif(file) ? "AVIF" : "HEIC") {}
  ~Decoder() {
    heif_nclx_color_profile_free(nclx_);
    heif_image_release(image_);
    heif_image_handle_release(handle_);
  }

  Decoded decode() {
    const int orientation = take_orientation(file_);
    open();
    check_size();
    read_pixels();
    read_profile();
    read_metadata();
    decoded_.orientation = orientation;  // EXIF only repeats what the boxes say.
    if (is_sequence()) {
      warn_of_animation(decoded_, format_);
    } else if (!is_mended_ && heif_context_get_number_of_top_level_images(context_.get()) > 1) {
      decoded_.warnings.push_back(concat("this ", format_, " holds several pictures. Only the main one is read."));
    }
    return std::move(decoded_);
  }

 private:
  bool is_sequence() const { return brand_ == "avis" || brand_ == "msf1" || brand_.starts_with("hev"); }

  void check(const heif_error& error) const {
    if (error.code == heif_error_Ok) return;
    const std::string_view message = error.message;
    const std::string_view detail = trim(message.substr(0, message.find('\n')));
    if (error.subcode == heif_suberror_Unsupported_codec || error.code == heif_error_Plugin_loading_error) {
      throw CodecError(concat("libheif has no decoder for this ", format_, ". Install libheif-plugin-",
                              format_ == "AVIF" ? "dav1d" : "libde265", ", or save it as a PNG or JPEG first."));
    }
    if (error.subcode == heif_suberror_Security_limit_exceeded && message.find("mage size") != std::string_view::npos) {
      throw CodecError(concat("this ", format_, " is over the limit of ", kMaxPixels / 1'000'000, " megapixels or ",
                              kLongestSide, " pixels a side (", detail, "). Scale it down, or cut it into parts."));
    }
    // libheif passes over an item whose coding it does not know, and then misses the primary one.
    if (error.code == heif_error_Unsupported_feature || error.code == heif_error_Unsupported_filetype ||
        message.find("'pitm' box references") != std::string_view::npos || brand_ == "mif3") {
      fail_unsupported(
          concat("a kind of ", format_, " that is new to libheif ", heif_get_version(), " (", detail, ")"));
    }
    if (error.subcode == heif_suberror_No_meta_box && is_sequence()) fail_unsupported(concat("an animated ", format_));
    fail_damaged(format_, detail);
  }

  heif_error read_boxes() {
    context_.reset(heif_context_alloc());
    if (!context_) throw std::bad_alloc();
    return heif_context_read_from_memory_without_copy(context_.get(), file_.data(), file_.size(), nullptr);
  }

  void open() {
    heif_error error = read_boxes();
    if (error.code == heif_error_Invalid_input &&
        (error.subcode == heif_suberror_Unspecified || error.subcode == heif_suberror_Nonexisting_item_referenced)) {
      file_ = with_primary_references_only(file_);
      is_mended_ = true;
      error = read_boxes();
    }
    check(error);
    check(heif_context_get_primary_image_handle(context_.get(), &handle_));
  }

  void check_size() {
    const int width = heif_image_handle_get_ispe_width(handle_), height = heif_image_handle_get_ispe_height(handle_);
    check_pixel_count(width, height);
    // A grid states its size a second time, and libheif allocates by that.
    constexpr int kLongestTile = 4096;
    heif_context_set_maximum_image_size_limit(context_.get(), std::max({width, height, kLongestTile}) + 1);
  }

  void read_pixels() {
    const bool is_gray = is_monochrome_heif(file_);
    check(heif_decode_image(handle_, &image_, is_gray ? heif_colorspace_undefined : heif_colorspace_RGB,
                            is_gray ? heif_chroma_undefined : heif_chroma_444, nullptr));
    // After a failure libheif leaves a half-filled struct, which only some versions free, so it must not be touched.
    if (heif_image_handle_get_nclx_color_profile(handle_, &nclx_).code != heif_error_Ok &&
        heif_image_get_nclx_color_profile(image_, &nclx_).code != heif_error_Ok) {
      nclx_ = nullptr;
    }
    std::vector<heif_channel> channels = {heif_channel_R, heif_channel_G, heif_channel_B};
    if (is_gray) channels = {heif_image_has_channel(image_, heif_channel_Y) != 0 ? heif_channel_Y : heif_channel_G};
    if (heif_image_has_channel(image_, heif_channel_Alpha) != 0) channels.push_back(heif_channel_Alpha);
    Picture& picture = decoded_.picture;
    picture = blank_picture(heif_image_get_width(image_, channels[0]), heif_image_get_height(image_, channels[0]),
                            static_cast<int>(channels.size()),
                            heif_image_get_bits_per_pixel_range(image_, channels[0]) > 8 ? 16 : 8);
    for (size_t c = 0; c < channels.size(); ++c) copy_plane(channels[c], c);
    if (picture.has_alpha() && heif_image_handle_is_premultiplied_alpha(handle_) != 0) unpremultiply(picture);
  }

  /// Stretches a plane's 8, 10 or 12 bits to the picture's depth.
  void copy_plane(heif_channel channel, size_t index) {
    Picture& picture = decoded_.picture;
    int stride = 0;
    const uint8_t* row = heif_image_get_plane_readonly(image_, channel, &stride);
    const int bits = heif_image_get_bits_per_pixel_range(image_, channel);
    if (row == nullptr || bits < 1 || bits > 16 || heif_image_get_width(image_, channel) != picture.width ||
        heif_image_get_height(image_, channel) != picture.height) {
      fail_damaged(format_, "its channels do not agree");
    }
    const uint32_t most = (1U << bits) - 1;
    const bool is_limited = channel == heif_channel_Y && bits >= 8 && nclx_ != nullptr && nclx_->full_range_flag == 0;
    const uint32_t black = is_limited ? 16U << (bits - 8) : 0, white = is_limited ? 235U << (bits - 8) : most;
    std::vector<uint16_t> stretched(most + 1);
    for (uint32_t value = 0; value <= most; ++value) {
      stretched[value] =
          ((std::clamp(value, black, white) - black) * full_scale(picture) + (white - black) / 2) / (white - black);
    }
    for (int y = 0; y < picture.height; ++y, row += stride) {
      for (int x = 0; x < picture.width; ++x, index += picture.channels) {
        const uint32_t value = bits > 8 ? reinterpret_cast<const uint16_t*>(row)[x] : row[x];
        set_sample(picture, index, stretched[std::min(value, most)]);
      }
    }
  }

  void read_profile() {
    std::string& profile = decoded_.picture.metadata.profile;
    profile.resize(heif_image_handle_get_raw_color_profile_size(handle_));
    if (!profile.empty()) {
      check(heif_image_handle_get_raw_color_profile(handle_, profile.data()));
    } else if (nclx_ != nullptr) {
      const heif_color_profile_nclx& n = *nclx_;
      describe_colours(decoded_, {n.color_primaries,
                                  n.transfer_characteristics,
                                  {n.color_primary_red_x, n.color_primary_red_y, n.color_primary_green_x,
                                   n.color_primary_green_y, n.color_primary_blue_x, n.color_primary_blue_y,
                                   n.color_primary_white_x, n.color_primary_white_y}});
    }
  }

  void read_metadata() {
    Metadata& metadata = decoded_.picture.metadata;
    std::array<heif_item_id, 16> ids{};
    const int count = heif_image_handle_get_list_of_metadata_block_IDs(handle_, nullptr, ids.data(), ids.size());
    for (int i = 0; i < count; ++i) {
      std::string block(heif_image_handle_get_metadata_size(handle_, ids[i]), '\0');
      if (heif_image_handle_get_metadata(handle_, ids[i], block.data()).code != heif_error_Ok) continue;
      const std::string_view content = heif_image_handle_get_metadata_content_type(handle_, ids[i]);
      if (content == "application/rdf+xml" && metadata.xmp.empty()) metadata.xmp = block;
      if (std::string_view(heif_image_handle_get_metadata_type(handle_, ids[i])) == "Exif") {
        const size_t start = size_t{4} + integer_at(block, 0, 4, ByteOrder::kBig);
        read_exif(std::string_view(block).substr(std::min(start, block.size())), decoded_);
      }
    }
  }

  std::string file_;
  std::string_view brand_, format_;
  bool is_mended_ = false;
  std::unique_ptr<heif_context, decltype(&heif_context_free)> context_{nullptr, heif_context_free};
  heif_image_handle* handle_ = nullptr;
  heif_image* image_ = nullptr;
  heif_color_profile_nclx* nclx_ = nullptr;
  Decoded decoded_;
};

}  // namespace

bool is_heif(std::string_view file) {
  constexpr std::string_view kBrands[] = {"ftyphei", "ftyphev", "ftypavi", "ftypmif", "ftypmsf"};
  return file.size() >= 12 && std::ranges::count(kBrands, file.substr(4, 7)) > 0;
}

Decoded decode_heif(std::string_view file) { return Decoder(file).decode(); }

}  // namespace gan::media
