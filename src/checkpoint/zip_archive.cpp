#include "checkpoint/zip_archive.h"

#include <libdeflate.h>
#include <zip.h>

#include <algorithm>
#include <new>
#include <utility>

#include "checkpoint/content_error.h"
#include "checkpoint/zip_limits.h"

namespace gan::checkpoint {
namespace {

using Member = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

Member open_member(zip_t* archive, uint64_t index) {
  Member member(zip_fopen_index(archive, index, 0), &zip_fclose);
  if (!member) throw damaged("a member of its zip cannot be opened (", zip_strerror(archive), ")");
  return member;
}

}  // namespace

zip_t* open_zip(zip_source_t* source) {
  zip_error_t error;
  zip_error_init(&error);
  if (zip_t* archive = zip_open_from_source(source, ZIP_RDONLY, &error)) return archive;

  bool lacks_directory = zip_error_code_zip(&error) == ZIP_ER_NOZIP;
#ifdef ZIP_ER_TRUNCATED_ZIP
  lacks_directory |= zip_error_code_zip(&error) == ZIP_ER_TRUNCATED_ZIP;
#endif
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  zip_source_free(source);
  if (lacks_directory) throw cut_short("it starts as a zip, but has no directory at its end");
  throw damaged("its zip directory cannot be read (", reason, ")");
}

ZipArchive::ZipArchive(Bytes bytes, Budget& budget)
    : bytes_(std::move(bytes)), budget_(&budget), archive_(nullptr, &zip_discard) {
  check_zip_directory(bytes_.view);
  source_ = zip_source_buffer_create(bytes_.view.data(), bytes_.view.size(), /*freep=*/0, nullptr);
  if (source_ == nullptr) throw std::bad_alloc();
  archive_.reset(open_zip(source_));
}

std::vector<std::string> ZipArchive::names() const {
  std::vector<std::string> names;
  for (int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    if (const char* name = zip_get_name(archive_.get(), index, 0)) names.emplace_back(name);
  }
  return names;
}

bool ZipArchive::contains(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), 0) >= 0;
}

Bytes ZipArchive::read(const std::string& name, Checksum checksum) {
  zip_stat_t member;
  if (zip_stat(archive_.get(), name.c_str(), 0, &member) != 0) throw damaged("its zip lacks ", excerpt(name));
  if (member.comp_method == ZIP_CM_STORE) {
    if (const std::optional<Bytes> stored = find_in_place(member.index, member.size)) {
      const std::string_view bytes = stored->view;
      if (checksum == Checksum::kAlways && libdeflate_crc32(0, bytes.data(), bytes.size()) != member.crc) {
        throw damaged(excerpt(name), " does not match its checksum");
      }
      return *stored;
    }
  } else if (member.comp_method != ZIP_CM_DEFLATE) {
    throw ContentError("its zip is compressed by method ", member.comp_method,
                       ", and only deflate can be read. Unpack it, and pack it again with `zip`.");
  }
  if (!inflated_.contains(member.index)) {
    budget_->spend(std::max(member.size, member.comp_size));  // members may share bytes that inflate to nothing
    inflated_[member.index] = inflate(member.index, member.size);
  }
  return inflated_[member.index];
}

// libzip does not say where a member starts, but its source's position does once a few bytes have been read.
std::optional<Bytes> ZipArchive::find_in_place(uint64_t index, uint64_t size) const {
  constexpr uint64_t kProbeBytes = 16;
  if (size <= kProbeBytes) return std::nullopt;
  const Member member = open_member(archive_.get(), index);
  std::string probe(kProbeBytes, '\0');
  if (zip_fread(member.get(), probe.data(), probe.size()) != std::ssize(probe)) return std::nullopt;
  const uint64_t start = zip_source_tell(source_) - kProbeBytes;
  if (start > bytes_.view.size()) return std::nullopt;
  const std::string_view stored = bytes_.view.substr(start, size);
  if (stored.size() != size || !stored.starts_with(probe)) return std::nullopt;
  return Bytes{stored, bytes_.owner};
}

Bytes ZipArchive::inflate(uint64_t index, uint64_t size) const {
  const Member member = open_member(archive_.get(), index);
  const auto bytes = std::make_shared<std::string>(size, '\0');
  char beyond = 0;  // libzip checks the checksum when it reaches the end
  if (zip_fread(member.get(), bytes->data(), size) != std::ssize(*bytes) || zip_fread(member.get(), &beyond, 1) != 0) {
    throw damaged("a member of its zip does not match its size or checksum");
  }
  return {*bytes, bytes};
}

}  // namespace gan::checkpoint
