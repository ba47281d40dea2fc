// Writes zip files for tests.
#pragma once

#include <zip.h>

#include <map>
#include <string>

namespace gan::test {

using ZipMembers = std::map<std::string, std::string>;

inline std::string zip_of(const ZipMembers& members, int method = ZIP_CM_STORE) {
  zip_source_t* file = zip_source_buffer_create(nullptr, 0, /*freep=*/0, nullptr);
  zip_source_keep(file);
  zip_t* archive = zip_open_from_source(file, ZIP_TRUNCATE, nullptr);
  for (const auto& [name, bytes] : members) {
    zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), /*freep=*/0);
    const int64_t index = zip_file_add(archive, name.c_str(), source, 0);
    if (index < 0) zip_source_free(source);
    zip_set_file_compression(archive, index, method, 0);
  }
  if (zip_close(archive) != 0) zip_discard(archive);

  zip_stat_t written{};
  zip_source_stat(file, &written);
  std::string bytes(written.size, '\0');
  zip_source_open(file);
  zip_source_read(file, bytes.data(), bytes.size());
  zip_source_free(file);
  return bytes;
}

}  // namespace gan::test
