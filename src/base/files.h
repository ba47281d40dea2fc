// The system calls on files. Failures are UserErrors that name the path.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace gan {

/// Read-only bytes, and whatever keeps them alive.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;
};

/// Maps a regular file into memory. Only the pages that are touched are read.
Bytes map_file(const std::filesystem::path& path);

/// Writes `parts` one after another. The file appears under `path`, replacing any other, only when it is whole.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts);
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Makes a folder and its parents, unless they exist.
void make_folder(const std::filesystem::path& path);

}  // namespace gan
