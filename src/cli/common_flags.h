// The flags that several commands share.
#pragma once

#include "cli/flags.h"
#include "runtime/options.h"

namespace gan::cli {

/// What a command says, and how.
struct Reporting {
  bool json = false, quiet = false, verbose = false;

  void declare(Flags& flags);
  /// Sets the log's level. --verbose wins over --quiet.
  void apply() const;
};

/// --device, --precision, --ops, --batch, --threads and --deterministic.
void declare_runtime_flags(Flags& flags, runtime::Options& options, const std::string& precision_help);

}  // namespace gan::cli
