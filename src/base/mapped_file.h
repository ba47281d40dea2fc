// Files that are read through a memory mapping. Failures are UserErrors that name the path.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

namespace gan {

/// Read-only bytes, and whatever keeps them alive.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;
};

/// Maps a regular file into memory. Only the pages that are touched are read. The bytes follow the file if it is saved
/// over, so a user's file goes through read_mapped.
Bytes map_file(const std::filesystem::path& path);

/// Stops counting these bytes of a mapped file as resident. They stay readable. Does nothing to any other bytes.
void release_pages(const Bytes& bytes);

/// Maps a file for `read`, which must keep no pointer into it. If the file is saved over or cut short meanwhile, that
/// is reported in place of whatever `read` made of it.
void visit_mapped(const std::filesystem::path& path, const std::function<void(const Bytes&)>& read);

/// Returns what `read` makes of a file's bytes, as visit_mapped describes.
template <typename Read>
auto read_mapped(const std::filesystem::path& path, const Read& read) {
  std::optional<decltype(read(Bytes()))> result;
  visit_mapped(path, [&](const Bytes& bytes) { result.emplace(read(bytes)); });
  return *std::move(result);
}

}  // namespace gan
