// A streamed zip is always in its 64-bit form, so that small files test what large ones need.
#include "media/npz_writer.h"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "base/text.h"
#include "media/embedded_provenance.h"
#include "media/encode_zip.h"

namespace gan::media {
namespace {

using namespace std::string_literals;

constexpr uint16_t kZip64Version = 45;
constexpr uint32_t kSeeZip64 = UINT32_MAX;

/// Packs integers in little-endian order, each in as many bytes as its type has.
template <typename... Integers>
std::string packed(Integers... values) {
  std::string bytes;
  const auto add = [&](uint64_t value, size_t size) {
    for (; size > 0; --size, value >>= 8) bytes += static_cast<char>(value);
  };
  (add(values, sizeof values), ...);
  return bytes;
}

uint16_t short_size(std::string_view text) { return text.size(); }

size_t bytes_of(NpyType type, const std::vector<int64_t>& shape) {
  const size_t element = type == NpyType::kBytes ? 1 : type == NpyType::kFloats ? sizeof(float) : sizeof(double);
  return std::accumulate(shape.begin(), shape.end(), element, std::multiplies<>());
}

/// Its length does not depend on the shape, so NpzWriter::finish can rewrite it in place.
std::string npy_header(NpyType type, const std::vector<int64_t>& shape) {
  constexpr size_t kDescriptionBytes = 128 - 10;
  const char* const code = type == NpyType::kBytes ? "|u1" : type == NpyType::kFloats ? "<f4" : "<f8";
  std::string description = concat("{'descr': '", code, "', 'fortran_order': False, 'shape': (", join(shape, ", "),
                                   shape.size() == 1 ? "," : "", "), }");
  description.resize(kDescriptionBytes - 1, ' ');
  return "\x93NUMPY\1\0"s + packed(uint16_t{kDescriptionBytes}) + description + '\n';
}

}  // namespace

std::string encode_npz(const std::vector<NpzArray>& arrays, std::string_view provenance) {
  std::deque<std::string> files;
  std::vector<ZipMember> members;
  for (const auto& [name, type, shape, data] : arrays) {
    files.push_back(npy_header(type, shape).append(static_cast<const char*>(data), bytes_of(type, shape)));
    members.push_back({name + ".npy", files.back()});
  }
  return encode_zip(members, provenance_comment(provenance));
}

NpzWriter::NpzWriter(const std::filesystem::path& path, const std::string& name, Type type,
                     std::vector<int64_t> item_shape)
    : file_(path),
      member_(name + ".npy"),
      type_(type),
      item_shape_(std::move(item_shape)),
      item_bytes_(bytes_of(type, item_shape_)) {
  file_.append(start(0));
}

void NpzWriter::append(const void* item) {
  file_.append({static_cast<const char*>(item), item_bytes_});
  items_checksum_ = libdeflate_crc32(items_checksum_, item, item_bytes_);
  ++items_;
}

std::string NpzWriter::array_header() const {
  std::vector<int64_t> shape{items_};
  shape.insert(shape.end(), item_shape_.begin(), item_shape_.end());
  return npy_header(type_, shape);
}

std::string NpzWriter::sizes_field() const {
  const uint64_t size = array_header().size() + items_ * item_bytes_;
  return packed(uint16_t{1}, uint16_t{16}, size, size);
}

std::string NpzWriter::member_fields(uint32_t checksum) const {
  constexpr uint16_t kNoFlags = 0, kStored = 0;
  return packed(kZip64Version, kNoFlags, kStored, kMidnight, kFirstDayOf1980, checksum, kSeeZip64, kSeeZip64,
                short_size(member_), short_size(sizes_field()));
}

std::string NpzWriter::start(uint32_t checksum) const {
  return "PK\3\4" + member_fields(checksum) + member_ + sizes_field() + array_header();
}

void NpzWriter::finish(std::string_view provenance) {
  const std::string header = array_header();
  const uint64_t all_items = items_ * item_bytes_;
  const uint32_t checksum = crc32_combine(libdeflate_crc32(0, header.data(), header.size()), items_checksum_,
                                          static_cast<z_off_t>(all_items));
  const std::string first = start(checksum);
  file_.rewrite_start(first);

  // The zeros: no comment, the first disk, no attributes, and the member's offset.
  const std::string directory =
      "PK\1\2" + packed(kZip64Version) + member_fields(checksum) + std::string(14, '\0') + member_ + sizes_field();
  const uint64_t directory_at = first.size() + all_items, directory_bytes = directory.size();
  constexpr uint64_t kMembers = 1, kRestOfRecord = 44;
  constexpr uint32_t kFirstDisk = 0, kDisks = 1;
  const std::string comment = provenance.empty() ? "" : provenance_comment(provenance);
  file_.append(concat(directory, "PK\6\6",
                      packed(kRestOfRecord, kZip64Version, kZip64Version, kFirstDisk, kFirstDisk, kMembers, kMembers,
                             directory_bytes, directory_at),
                      "PK\6\7", packed(kFirstDisk, directory_at + directory_bytes, kDisks), "PK\5\6",
                      packed(uint16_t{kFirstDisk}, uint16_t{kFirstDisk}, uint16_t{kMembers}, uint16_t{kMembers},
                             static_cast<uint32_t>(directory_bytes),
                             static_cast<uint32_t>(std::min<uint64_t>(directory_at, kSeeZip64)), short_size(comment)),
                      comment));
  file_.publish();
}

}  // namespace gan::media
