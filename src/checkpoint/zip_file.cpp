#include "checkpoint/zip_file.h"

#include <zip.h>

#include "checkpoint/content_error.h"
#include "checkpoint/zip_archive.h"

namespace gan::checkpoint {

ZipFile::ZipFile(std::filesystem::path path) : path_(std::move(path)), version_(version_of(path_)) {
  zip_t* const archive = idle_.emplace_back(open()).get();
  for (int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    zip_stat_t member;
    if (zip_stat_index(archive, index, 0, &member) != 0) throw damaged("its zip directory cannot be read");
    members_.push_back({member.name, member.index, member.size, member.crc});
  }
}

ZipFile::Handle ZipFile::open() const {
  check_unchanged(path_, version_);
  zip_source_t* const source = zip_source_file_create(path_.c_str(), 0, -1, nullptr);
  if (source == nullptr) throw ContentError("it cannot be read. Check the path and the permissions.");
  return {open_zip(source), &zip_discard};
}

ZipFile::Handle ZipFile::borrow() {
  constexpr int kMostHandles = 4;
  std::unique_lock lock(mutex_);
  if (idle_.empty() && handles_ < kMostHandles) {
    idle_.push_back(open());
    ++handles_;
  }
  has_idle_.wait(lock, [&] { return !idle_.empty(); });
  Handle handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

void ZipFile::give_back(Handle handle) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(handle));
  has_idle_.notify_one();
}

void ZipFile::stream(const Member& member, const std::function<void(const Reader&)>& use) {
  const auto returned = [this](zip_t* lent) { give_back({lent, &zip_discard}); };
  const std::unique_ptr<zip_t, decltype(returned)> archive(borrow().release(), returned);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive.get(), member.index, 0),
                                                               &zip_fclose);
  if (!file) {
    throw ContentError("it cannot be unpacked: ", zip_strerror(archive.get()),
                       ". Pack it again with `zip`, without a password.");
  }
  uint64_t left = member.size;
  use([&](void* buffer, size_t bytes) {
    if (bytes > left) throw cut_short("its zip holds fewer bytes than its header promises");
    left -= bytes;
    char beyond = 0;  // libzip checks the checksum when it reaches the end
    if (zip_fread(file.get(), buffer, bytes) != static_cast<int64_t>(bytes) ||
        (left == 0 && zip_fread(file.get(), &beyond, 1) != 0)) {
      throw damaged("it does not match its size or checksum in the zip");
    }
  });
}

std::string ZipFile::read(const Member& member) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  if (member.size > kMostBytes) throw beyond_limit_with_cure("Leave it out.", "it unpacks to more than 1 GiB");
  std::string bytes(member.size, '\0');
  stream(member, [&](const Reader& take) { take(bytes.data(), bytes.size()); });
  return bytes;
}

}  // namespace gan::checkpoint
