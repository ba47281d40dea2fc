#include "media/note.h"

#include <libdeflate.h>

#include <stdexcept>

#include "base/error.h"
#include "base/files.h"
#include "media/codecs/codecs.h"
#include "media/codecs/integers.h"

namespace gan::media {
namespace {

using namespace std::string_view_literals;
using enum ByteOrder;

constexpr std::string_view kPngLabel = "tEXtgan-generate\0"sv;
constexpr std::string_view kCommentLabel = "gan-generate ";
constexpr const char* kWebpChunk = "gang";
constexpr size_t kPngSignatureBytes = 8, kPngHeaderBytes = 25, kPngFrameBytes = 12;
constexpr uint32_t kJpegApp0 = 0xFFE0, kJpegComment = 0xFFFE, kJpegScan = 0xFFDA;

std::optional<std::string_view> after(std::string_view label, std::string_view text) {
  return text.starts_with(label) ? std::optional(text.substr(label.size())) : std::nullopt;
}

void add_to_png(std::string& file, std::string_view note) {
  const std::string body = std::string(kPngLabel).append(note);
  file.insert(kPngSignatureBytes + kPngHeaderBytes,
              big_endian(body.size() - 4, 4) + body + big_endian(libdeflate_crc32(0, body.data(), body.size()), 4));
}

std::optional<std::string_view> find_in_png(std::string_view file) {
  std::optional<std::string_view> note;
  for (size_t at = kPngSignatureBytes; at + kPngFrameBytes <= file.size();) {
    const size_t size = integer_at(file, at, 4, kBig);
    const std::string_view body = file.substr(at + 4, size + 4);
    if (body == "IEND") return note;
    if (!note) note = after(kPngLabel, body);
    at += size + kPngFrameBytes;
  }
  return std::nullopt;
}

void add_to_jpeg(std::string& file, std::string_view note) {
  const std::string comment = note_as_comment(note);
  const size_t at = integer_at(file, 2, 2, kBig) == kJpegApp0 ? 4 + integer_at(file, 4, 2, kBig) : 2;
  file.insert(at, big_endian(kJpegComment, 2) + big_endian(comment.size() + 2, 2) + comment);
}

std::optional<std::string_view> find_in_jpeg(std::string_view file) {
  if (!file.ends_with("\xFF\xD9")) return std::nullopt;
  for (size_t at = 2; at + 4 <= file.size() && integer_at(file, at, 2, kBig) != kJpegScan;) {
    const size_t size = integer_at(file, at + 2, 2, kBig);
    if (size < 2) break;
    const auto note = after(kCommentLabel, file.substr(at + 4, size - 2));
    if (note && integer_at(file, at, 2, kBig) == kJpegComment) return note;
    at += 2 + size;
  }
  return std::nullopt;
}

/// Finds the note in a zip's archive comment, which ends the file and has its length just before it.
std::optional<std::string_view> find_in_zip(std::string_view file) {
  constexpr size_t kEndBytes = 22;
  const std::string_view tail = file.substr(file.size() - std::min(file.size(), kEndBytes + UINT16_MAX));
  const size_t end = tail.rfind("PK\5\6");
  if (end == std::string_view::npos || end + kEndBytes + integer_at(tail, end + 20, 2, kLittle) != tail.size()) {
    return std::nullopt;
  }
  return after(kCommentLabel, tail.substr(end + kEndBytes));
}

std::optional<std::string_view> find_note(std::string_view file) {
  if (file.starts_with("\x89PNG")) return find_in_png(file);
  if (file.starts_with("\xFF\xD8")) return find_in_jpeg(file);
  if (file.starts_with("PK")) return find_in_zip(file);
  const std::string_view chunk = file.starts_with("RIFF") ? find_webp_chunk(file, kWebpChunk) : "";
  return chunk.empty() ? std::nullopt : std::optional(chunk);
}

}  // namespace

void add_note(std::string& file, Format format, std::string_view note) {
  if (format == Format::kTiff || note.size() > INT16_MAX) throw std::invalid_argument("this file cannot take the note");
  if (format == Format::kPng) add_to_png(file, note);
  if (format == Format::kJpeg) add_to_jpeg(file, note);
  if (format == Format::kWebp) file = with_webp_chunks(file, {{kWebpChunk, note}});
}

std::string note_as_comment(std::string_view note) { return std::string(kCommentLabel).append(note); }

std::optional<std::string> read_note(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    const Bytes file = map_file(path);
    return std::optional<std::string>(find_note(file.view));
  } catch (const UserError&) {
    return std::nullopt;
  }
}

}  // namespace gan::media
