#pragma once

#include <filesystem>
#include <string>

namespace gan::weights {

/// In hexadecimal. The file is streamed, so its size costs no memory. Throws a UserError if it cannot be read.
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace gan::weights
