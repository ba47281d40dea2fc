#pragma once

#include <string_view>

namespace gan::checkpoint {

/// Throws a ContentError if a zip has several directories, or one beyond kMaxZipDirectoryBytes. libzip would read and
/// compare them all, and its time grows with the square of the number of names that share a hash.
void check_zip_directory(std::string_view zip);

}  // namespace gan::checkpoint
