#include "base/system_calls.h"

#include <unistd.h>

#include <system_error>

#include "base/error.h"
#include "base/text.h"

namespace gan {
namespace {

std::string_view cure_for(int code) {
  switch (code) {
    case ENOSPC:
    case EDQUOT:
      return "Free some space, or choose a folder on another disk.";
    case EFBIG:
      return "Raise `ulimit -f`, or choose a disk that holds larger files.";
    case EACCES:
    case EPERM:
    case EROFS:
      return "Check the permissions, or choose another place.";
    default:
      return "Check the path.";
  }
}

}  // namespace

void fail_on_file(const std::filesystem::path& path, std::string_view action, int code) {
  throw UserError(
      concat(path.string(), ": cannot ", action, ": ", std::generic_category().message(code), ". ", cure_for(code)));
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = despite_signals([&] { return ::write(descriptor, bytes.data(), bytes.size()); });
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace gan
