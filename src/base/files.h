// The system calls on files. Failures are UserErrors that name the path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace gan {

/// Read-only bytes, and whatever keeps them alive.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;
};

/// Maps a regular file into memory. Only the pages that are touched are read.
Bytes map_file(const std::filesystem::path& path);

/// Stops counting these bytes of a mapped file as resident. They stay readable. Does nothing to any other bytes.
void release_pages(const Bytes& bytes);

/// Writes `parts` one after another. The file appears under `path`, replacing any other, only when it is whole.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts);
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// The same for every path and link to one file, and for no other file.
using FileIdentity = std::pair<uint64_t, uint64_t>;

/// Nothing if there is no such file.
std::optional<FileIdentity> identify_file(const std::filesystem::path& path);

/// Makes a folder and its parents, unless they exist.
void make_folder(const std::filesystem::path& path);

}  // namespace gan
