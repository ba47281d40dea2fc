// The flags that several commands share.
#pragma once

#include "cli/flags.h"
#include "jobs/benchmark.h"
#include "jobs/output.h"
#include "pipelines/upscale/weights.h"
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

/// Its short name is -o, unless the command has another use for that.
void declare_outdir_flag(Flags& flags, jobs::OutputOptions& files, bool with_short_name = true);

void declare_weights_flag(Flags& flags, std::filesystem::path& folder);

/// Declares --upscaler, with that help, and --denoise.
void declare_upscaler_flags(Flags& flags, upscale::Choice& choice, const std::string& help);

void declare_tile_flag(Flags& flags, int& tile);

void declare_quality_flag(Flags& flags, std::optional<int>& quality);

/// Declares --codec, --crf and --preset.
void declare_codec_flags(Flags& flags, media::VideoCodec& codec);

/// Declares --overwrite, and counts the config files among the inputs.
void declare_overwrite_flag(Flags& flags, jobs::OutputOptions& files);

/// Declares --overwrite, --resume and --shard.
void declare_output_flags(Flags& flags, jobs::OutputOptions& files);

void declare_device_flag(Flags& flags, runtime::Options& options);

/// Declares --device, --precision, --ops, --batch, --threads and --deterministic.
void declare_runtime_flags(Flags& flags, runtime::Options& options, const std::string& precision_help);

}  // namespace gan::cli
