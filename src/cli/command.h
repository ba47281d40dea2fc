#pragma once

#include "cli/flags.h"

namespace gan::cli {

/// A command holds its settings, which `declare` binds to flags.
class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Flags& flags) = 0;
  /// Does the work, and returns the exit status.
  virtual int run() const = 0;
};

}  // namespace gan::cli
