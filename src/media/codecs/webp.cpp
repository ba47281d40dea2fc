#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/metadata.h"

namespace gan::media {
namespace {

template <typename T>
using Owner = std::unique_ptr<T, void (*)(T*)>;

WebPData as_data(std::string_view bytes) { return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}; }

std::string_view as_view(const WebPData& data) { return {reinterpret_cast<const char*>(data.bytes), data.size}; }

/// The bytes of the first chunk called `name`. Empty if there is none.
std::string_view find_chunk(const WebPDemuxer& chunks, const char* name) {
  WebPChunkIterator found{};
  const std::string_view bytes = WebPDemuxGetChunk(&chunks, name, 1, &found) != 0 ? as_view(found.chunk) : "";
  WebPDemuxReleaseChunkIterator(&found);
  return bytes;
}

void encode_pixels(const Picture& picture, std::optional<int> quality, WebPMemoryWriter& writer) {
  constexpr int kEffort = 1;  // Lossless level, 0 to 9. Higher is slower, and saves only a few percent.
  WebPConfig config;
  WebPPicture source;
  if (WebPConfigInit(&config) == 0 || (!quality && WebPConfigLosslessPreset(&config, kEffort) == 0) ||
      WebPPictureInit(&source) == 0) {
    fail_encoding("WebP", "libwebp is of another version than at the build");
  }
  const Owner<WebPPicture> source_owner(&source, WebPPictureFree);
  if (quality) config.quality = static_cast<float>(*quality);
  config.exact = 1;  // Keeps the colours under transparent pixels.
  source.use_argb = 1;
  source.width = picture.width;
  source.height = picture.height;
  source.writer = WebPMemoryWrite;
  source.custom_ptr = &writer;
  const auto import_rows = picture.has_alpha() ? WebPPictureImportRGBA : WebPPictureImportRGB;
  if (import_rows(&source, picture.row(0), static_cast<int>(picture.row_bytes())) == 0 ||
      WebPEncode(&config, &source) == 0) {
    fail_encoding("WebP", concat("libwebp's error ", source.error_code));
  }
}

}  // namespace

Decoded decode_webp(std::string_view file) {
  const WebPData data = as_data(file);
  WebPBitstreamFeatures features;
  if (WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK) fail_damaged("WebP", "its header is wrong");
  if (features.has_animation != 0) fail_unsupported("an animated WebP");
  check_pixel_count(features.width, features.height);
  const Owner<WebPDemuxer> chunks(WebPDemux(&data), WebPDemuxDelete);
  if (!chunks) fail_damaged("WebP", "its chunks are not whole");

  Decoded decoded;
  Picture& picture = decoded.picture;
  picture = blank_picture(features.width, features.height, features.has_alpha != 0 ? 4 : 3, 8);
  const auto decode = picture.has_alpha() ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (!decode(data.bytes, data.size, picture.row(0), picture.samples.size(), static_cast<int>(picture.row_bytes()))) {
    fail_damaged("WebP", "its pixels cannot be decoded");
  }
  picture.metadata.profile = find_chunk(*chunks, "ICCP");
  picture.metadata.xmp = find_chunk(*chunks, "XMP ");
  read_exif(find_chunk(*chunks, "EXIF"), decoded);
  return decoded;
}

std::string encode_webp(const Picture& picture, const Metadata& metadata, std::optional<int> quality) {
  WebPMemoryWriter writer;
  WebPMemoryWriterInit(&writer);
  const Owner<WebPMemoryWriter> writer_owner(&writer, WebPMemoryWriterClear);
  encode_pixels(picture, quality, writer);
  return with_webp_chunks(as_view({writer.mem, writer.size}),
                          {{"ICCP", metadata.profile}, {"EXIF", make_exif(metadata).bytes()}, {"XMP ", metadata.xmp}});
}

std::string with_webp_chunks(std::string_view file,
                             std::initializer_list<std::pair<const char*, std::string_view>> more) {
  const WebPData before = as_data(file);
  const Owner<WebPMux> chunks(WebPMuxCreate(&before, /*copy_data=*/0), WebPMuxDelete);
  const auto add = [&](const auto& chunk) {
    const WebPData data = as_data(chunk.second);
    return data.size == 0 || WebPMuxSetChunk(chunks.get(), chunk.first, &data, /*copy_data=*/1) == WEBP_MUX_OK;
  };
  WebPData after{};
  const Owner<WebPData> owner(&after, WebPDataClear);
  if (!chunks || !std::ranges::all_of(more, add) || WebPMuxAssemble(chunks.get(), &after) != WEBP_MUX_OK) {
    fail_encoding("WebP", "its metadata cannot be added");
  }
  return std::string(as_view(after));
}

std::string_view find_webp_chunk(std::string_view file, const char* name) {
  const WebPData data = as_data(file);
  const Owner<WebPDemuxer> chunks(WebPDemux(&data), WebPDemuxDelete);
  return chunks ? find_chunk(*chunks, name) : "";
}

}  // namespace gan::media
