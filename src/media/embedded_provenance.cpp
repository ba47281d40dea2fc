#include "media/embedded_provenance.h"

#include <set>
#include <stdexcept>

#include "base/error.h"
#include "base/mapped_file.h"
#include "media/codecs/codecs.h"
#include "media/codecs/integers.h"

namespace gan::media {
namespace {

using namespace std::string_view_literals;
using enum ByteOrder;

constexpr std::string_view kPngLabel = "tEXtgan-generate\0"sv;
constexpr std::string_view kCommentLabel = "gan-generate ";
constexpr std::string_view kTrailerLabel = "\ngan-generate ";
constexpr std::string_view kSvgLabel = "<!-- gan-generate ", kSvgEnd = " -->\n";
constexpr const char* kWebpChunk = "gang";
constexpr size_t kPngSignatureBytes = 8, kPngFrameBytes = 12;
constexpr uint32_t kJpegApp0 = 0xFFE0, kJpegComment = 0xFFFE, kJpegScan = 0xFFDA;

std::optional<std::string_view> after(std::string_view label, std::string_view text) {
  return text.starts_with(label) ? std::optional(text.substr(label.size())) : std::nullopt;
}

/// Appends a Void element, and widens the Segment to hold it, since ffmpeg warns of any bytes after that.
void add_to_matroska(PartialFile& video, const std::string& text) {
  constexpr uint32_t kFourByteSize = 0x10000000;
  constexpr std::string_view kSegmentWithEightByteSize = "\x18\x53\x80\x67\x01";
  constexpr size_t kSizeBytes = 7, kLongestHeader = 128;
  video.rewrite_end(0, "\xEC" + big_endian(kFourByteSize | text.size(), 4) + text);
  const Bytes file = map_file(video.hidden_path());
  const size_t segment = file.view.substr(0, kLongestHeader).find(kSegmentWithEightByteSize);
  if (segment == std::string_view::npos) return;
  const size_t size_at = segment + kSegmentWithEightByteSize.size();
  const uint64_t size = file.view.size() - size_at - kSizeBytes;
  video.rewrite_start(std::string(file.view.substr(0, size_at)) + big_endian(size >> 32, 3) + big_endian(size, 4));
}

/// The type and the data of the first whole chunk that starts with `label`, without that label.
std::optional<std::string_view> find_in_png(std::string_view file, std::string_view label) {
  for (size_t at = kPngSignatureBytes; at + kPngFrameBytes <= file.size();) {
    const size_t size = integer_at(file, at, 4, kBig);
    if (at + size + kPngFrameBytes > file.size()) break;
    if (const auto found = after(label, file.substr(at + 4, size + 4))) return found;
    at += size + kPngFrameBytes;
  }
  return std::nullopt;
}

void add_to_jpeg(std::string& file, std::string_view provenance) {
  const std::string comment = provenance_comment(provenance);
  const size_t at = integer_at(file, 2, 2, kBig) == kJpegApp0 ? 4 + integer_at(file, 4, 2, kBig) : 2;
  file.insert(at, big_endian(kJpegComment, 2) + big_endian(comment.size() + 2, 2) + comment);
}

std::optional<std::string_view> find_in_jpeg(std::string_view file) {
  for (size_t at = 2; at + 4 <= file.size() && integer_at(file, at, 2, kBig) != kJpegScan;) {
    const size_t size = integer_at(file, at + 2, 2, kBig);
    if (size < 2) break;
    const auto provenance = after(kCommentLabel, file.substr(at + 4, size - 2));
    if (provenance && integer_at(file, at, 2, kBig) == kJpegComment) return provenance;
    at += 2 + size;
  }
  return std::nullopt;
}

/// Finds the provenance in a zip's archive comment, which ends the file and has its length just before it.
std::optional<std::string_view> find_in_zip(std::string_view file) {
  constexpr size_t kEndBytes = 22;
  const std::string_view tail = file.substr(file.size() - std::min(file.size(), kEndBytes + UINT16_MAX));
  const size_t end = tail.rfind("PK\5\6");
  if (end == std::string_view::npos || end + kEndBytes + integer_at(tail, end + 20, 2, kLittle) != tail.size()) {
    return std::nullopt;
  }
  return after(kCommentLabel, tail.substr(end + kEndBytes));
}

/// Where the label begins of provenance that ends the file, or npos.
size_t find_trailer(std::string_view file) {
  const size_t start = file.size() - std::min<size_t>(file.size(), UINT16_MAX);
  const size_t found = file.substr(start).rfind(kTrailerLabel);
  return found == std::string_view::npos ? found : start + found;
}

/// A GIF's comment is cut into blocks, each after its length.
std::string gif_comment(std::string_view text) {
  std::string comment = "\x21\xFE";
  for (size_t at = 0; at < text.size(); at += UINT8_MAX) {
    const std::string_view block = text.substr(at, UINT8_MAX);
    comment.append(1, static_cast<char>(block.size())).append(block);
  }
  return comment + '\0';
}

std::optional<std::string> find_in_gif(std::string_view file) {
  const size_t label = find_trailer(file);
  if (label == std::string_view::npos || !file.ends_with("\0;"sv)) return std::nullopt;
  std::string text;
  for (size_t at = label - 1; at < file.size() && file[at] != 0; at += 1 + static_cast<uint8_t>(file[at])) {
    text += file.substr(at + 1, static_cast<uint8_t>(file[at]));
  }
  return std::optional<std::string>(after(kTrailerLabel, text));
}

std::optional<std::string_view> find_in_svg(std::string_view file) {
  const size_t label = file.rfind(kSvgLabel);
  if (label == std::string_view::npos || !file.ends_with(kSvgEnd)) return std::nullopt;
  file.remove_suffix(kSvgEnd.size());
  return after(kSvgLabel, file.substr(label));
}

bool is_mp4(std::string_view file) { return file.size() >= 8 && file.substr(4, 4) == "ftyp"; }

std::optional<std::string> find_provenance(std::string_view file) {
  using Found = std::optional<std::string>;
  if (file.starts_with("\x89PNG")) return Found(find_in_png(file, kPngLabel));
  if (file.starts_with("\xFF\xD8")) return Found(find_in_jpeg(file));
  if (file.starts_with("PK")) return Found(find_in_zip(file));
  if (file.starts_with("GIF8")) return find_in_gif(file);
  if (file.starts_with("<svg")) return Found(find_in_svg(file));
  if (is_tiff(file) || is_mp4(file) || file.starts_with("\x1A\x45\xDF\xA3")) {
    const size_t label = find_trailer(file);
    return label == std::string_view::npos ? Found() : Found(file.substr(label + kTrailerLabel.size()));
  }
  const std::string_view chunk = file.starts_with("RIFF") ? find_webp_chunk(file, kWebpChunk) : "";
  return chunk.empty() ? Found() : Found(chunk);
}

bool is_cut_png_or_jpeg(std::string_view file) {
  if (file.starts_with("\x89PNG")) return !find_in_png(file, "IEND");
  return file.starts_with("\xFF\xD8") && !file.ends_with("\xFF\xD9");
}

/// Whether the boxes fill the file exactly, and the index and the samples are among them.
bool is_whole_mp4(std::string_view file) {
  std::set<std::string_view> types;
  while (file.size() >= 8) {
    size_t size = integer_at(file, 0, 4, kBig);
    if (size == 1) size = size_t{integer_at(file, 8, 4, kBig)} << 32 | integer_at(file, 12, 4, kBig);
    if (size < 8 || size > file.size()) return false;
    types.insert(file.substr(4, 4));
    file.remove_prefix(size);
  }
  return file.empty() && types.contains("moov") && types.contains("mdat");
}

bool is_whole_file(const Bytes& bytes) {
  const std::string_view file = bytes.view;
  if (file.starts_with("RIFF")) return size_t{integer_at(file, 4, 4, kLittle)} + 8 <= file.size();
  if (is_mp4(file)) return is_whole_mp4(file);
  if (is_tiff(file)) return !decode_tiff(file).picture.samples.empty();
  return (file.starts_with("\x89PNG") || file.starts_with("\xFF\xD8")) && !is_cut_png_or_jpeg(file);
}

}  // namespace

void embed_provenance(std::string& file, Format format, std::string_view provenance) {
  if (provenance.size() > INT16_MAX) throw std::invalid_argument("the provenance is too long");
  if (format == Format::kPng)
    add_png_chunk(file, kPngLabel.substr(0, 4), std::string(kPngLabel.substr(4)).append(provenance));
  if (format == Format::kJpeg) add_to_jpeg(file, provenance);
  if (format == Format::kWebp) file = with_webp_chunks(file, {{kWebpChunk, provenance}});
  if (format == Format::kTiff) file.append(kTrailerLabel).append(provenance);
}

void embed_provenance(PartialFile& video, VideoFormat format, std::string_view provenance) {
  const std::string text = std::string(kTrailerLabel).append(provenance);
  if (format == VideoFormat::kGif) {
    video.rewrite_end(1, gif_comment(text) + ';');
  } else if (format == VideoFormat::kMp4 || format == VideoFormat::kMov) {
    video.rewrite_end(0, big_endian(text.size() + 8, 4) + "free" + text);
  } else {
    add_to_matroska(video, text);
  }
}

void embed_provenance_to_svg(std::string& file, std::string_view provenance) {
  if (provenance.find("--") != std::string_view::npos)
    throw std::invalid_argument("the provenance would end its comment");
  file.append(kSvgLabel).append(provenance).append(kSvgEnd);
}

std::string provenance_comment(std::string_view provenance) { return std::string(kCommentLabel).append(provenance); }

std::optional<EmbeddedProvenance> read_embedded_provenance(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    return read_mapped(path, [](const Bytes& file) -> std::optional<EmbeddedProvenance> {
      std::optional<std::string> text = find_provenance(file.view);
      return text ? std::optional(EmbeddedProvenance{*std::move(text), !is_cut_png_or_jpeg(file.view)}) : std::nullopt;
    });
  } catch (const UserError&) {
    return std::nullopt;
  }
}

bool is_whole(const std::filesystem::path& path) {
  try {
    return read_mapped(path, is_whole_file);
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace gan::media
