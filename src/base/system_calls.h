// What the files of base/ that make system calls share.
#pragma once

#include <cerrno>
#include <filesystem>
#include <string_view>

namespace gan {

/// Throws the UserError "`path`: cannot `action`: ...", with a cure that suits the errno `code`.
[[noreturn]] void fail_on_file(const std::filesystem::path& path, std::string_view action, int code);

/// On failure, errno says why.
bool write_all(int descriptor, std::string_view bytes);

template <typename Call>
auto despite_signals(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace gan
