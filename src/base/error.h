#pragma once

#include <new>
#include <stdexcept>
#include <string_view>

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

/// libtorch's allocator for the CPU has no exception of its own, and is known by its message.
inline bool host_memory_ran_out(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         std::string_view(error.what()).find("DefaultCPUAllocator: ") != std::string_view::npos;
}

}  // namespace gan
