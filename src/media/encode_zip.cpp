#include "media/encode_zip.h"

#include <zip.h>

#include <memory>
#include <mutex>
#include <tuple>

namespace gan::media {

std::string encode_zip(const std::vector<ZipMember>& members, std::string_view comment) {
  // libzip 1.7 fills in static variables at its first opening, and refuses to write for a thread that comes meanwhile.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto require = [](bool done) {  // In memory, nothing else can go wrong.
    if (!done) throw std::bad_alloc();
  };
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> file(zip_source_buffer_create(nullptr, 0, 0, nullptr),
                                                                    &zip_source_free);
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open_from_source(file.get(), ZIP_TRUNCATE, nullptr),
                                                   &zip_discard);
  require(archive != nullptr);
  zip_source_keep(file.get());

  for (const auto& [name, data] : members) {
    const int64_t index =
        zip_file_add(archive.get(), name.c_str(), zip_source_buffer(archive.get(), data.data(), data.size(), 0), 0);
    require(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0 &&
            zip_file_set_dostime(archive.get(), index, kMidnight, kFirstDayOf1980, 0) == 0);
  }
  require(zip_set_archive_comment(archive.get(), comment.data(), comment.size()) == 0 && zip_close(archive.get()) == 0);
  std::ignore = archive.release();

  zip_stat_t whole;
  require(zip_source_stat(file.get(), &whole) == 0 && zip_source_open(file.get()) == 0);
  std::string bytes(whole.size, '\0');
  require(zip_source_read(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  return bytes;
}

}  // namespace gan::media
