#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/files.h"

namespace gan::weights {

/// The SHA-256 of `bytes`, in hexadecimal.
std::string sha256_of(std::string_view bytes);

/// The SHA-256 of a file, which is streamed, so its size costs no memory. Throws a UserError if it cannot be read.
std::string sha256_of_file(const std::filesystem::path& path);

/// Hashes a file that has been read before, and throws a UserError if it is no longer that version.
std::string sha256_of_file(const std::filesystem::path& path, const FileVersion& version);

}  // namespace gan::weights
