// The flags that several commands share.
#pragma once

#include "cli/flags.h"
#include "jobs/benchmark.h"
#include "jobs/output.h"
#include "runtime/options.h"

namespace gan::cli {

/// What a command says, and how.
struct Reporting {
  bool json = false, quiet = false, verbose = false;

  void declare(Flags& flags);
  /// Sets the log's level. --verbose wins over --quiet.
  void apply() const;
};

/// --benchmark and --benchmark-iterations.
struct Timing {
  bool wanted = false;
  bool ops = false;  ///< the operators, and not the job
  jobs::BenchmarkOptions options;

  void declare(Flags& flags);
  /// Throws a UsageError for iterations without a benchmark.
  void check() const;

  /// The same for a command that has no table of layers.
  void check_whole_job() const;
};

void declare_outdir_flag(Flags& flags, jobs::OutputOptions& files);

void declare_weights_flag(Flags& flags, std::filesystem::path& folder);

/// Declares --overwrite, and counts the config files among the inputs.
void declare_overwrite_flag(Flags& flags, jobs::OutputOptions& files);

/// Declares --overwrite, --resume and --shard.
void declare_output_flags(Flags& flags, jobs::OutputOptions& files);

void declare_device_flag(Flags& flags, runtime::Options& options);

/// Declares --device, --precision, --ops, --batch, --threads and --deterministic.
void declare_runtime_flags(Flags& flags, runtime::Options& options, const std::string& precision_help);

}  // namespace gan::cli
