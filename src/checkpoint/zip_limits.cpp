#include "checkpoint/zip_limits.h"

#include <algorithm>
#include <optional>

#include "checkpoint/byte_reader.h"
#include "checkpoint/content_error.h"
#include "checkpoint/limits.h"

namespace gan::checkpoint {
namespace {

constexpr std::string_view kEnd = "PK\5\6";
constexpr size_t kEndBytes = 22;
constexpr size_t kLocatorBytes = 20;
constexpr size_t kEnd64Bytes = 56;
constexpr size_t kLongestComment = UINT16_MAX + 1;

/// The size of the central directory that the end record at `end` points to, or std::nullopt if the record is false:
/// its signature may also occur in a member.
std::optional<uint64_t> directory_size(std::string_view zip, size_t end) {
  if (zip.size() - end < kEndBytes) return std::nullopt;
  uint64_t size = load<uint32_t>(&zip[end + 12]);
  uint64_t offset = load<uint32_t>(&zip[end + 16]);
  if (end >= kEnd64Bytes + kLocatorBytes && zip.substr(end - kLocatorBytes).starts_with("PK\6\7")) {
    const auto end64 = load<uint64_t>(&zip[end - kLocatorBytes + 8]);
    if (end64 > end - kLocatorBytes - kEnd64Bytes) return std::nullopt;
    size = load<uint64_t>(&zip[end64 + 40]);
    offset = load<uint64_t>(&zip[end64 + 48]);
  }
  return size <= end && offset <= end - size ? std::optional(size) : std::nullopt;
}

}  // namespace

void check_zip_directory(std::string_view zip) {
  const size_t tail = zip.size() - std::min(zip.size(), kLocatorBytes + kEndBytes + kLongestComment);
  int directories = 0;
  for (size_t end = zip.find(kEnd, tail); end != std::string_view::npos; end = zip.find(kEnd, end + 1)) {
    const std::optional<uint64_t> size = directory_size(zip, end);
    if (!size) continue;
    if (++directories > 1) {
      throw ContentError("its zip has several directories, or holds another zip. Unpack it, and name the file inside.");
    }
    if (*size > kMaxZipDirectoryBytes) {
      throw beyond_limit_with_cure("Save only what is needed, in a file of its own.",
                                   "its zip directory is larger than ", kMaxZipDirectoryBytes >> 20, " MiB");
    }
  }
}

}  // namespace gan::checkpoint
