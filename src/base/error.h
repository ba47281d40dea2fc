#pragma once

#include <new>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace gan {

/// Something that the user can fix. The message names the file, the cause and the cure, and is printed as it is.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad command line, found before any model loads.
class UsageError : public UserError {
 public:
  using UserError::UserError;
};

/// Whether the error says that the host's memory ran out. libtorch's allocator and oneDNN have no exceptions of their
/// own for that, and are known by their messages. A thread that finds no room for its stack says to try again.
inline bool host_memory_ran_out(const std::exception& error) {
  const std::string_view message = error.what();
  const auto* const failed_call = dynamic_cast<const std::system_error*>(&error);
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         (failed_call != nullptr && failed_call->code() == std::errc::resource_unavailable_try_again) ||
         message.find("DefaultCPUAllocator: ") != std::string_view::npos || message == "could not create a primitive";
}

/// The cure for a lack of memory on the host.
inline constexpr std::string_view kFreeMemory = "Close other programs, or raise the limit that `ulimit -a` shows";

}  // namespace gan
