#pragma once

#include <stdexcept>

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

}  // namespace gan
