#include "cli/common_flags.h"

#include <climits>

#include "base/log.h"
#include "cli/values.h"

namespace gan::cli {
namespace {

using runtime::DeviceKind;
using runtime::Precision;

constexpr int kLargestDeviceIndex = 127;
constexpr int kLargestBatch = 4096;
constexpr int kMostThreads = 1024;

void read_device(std::string_view text, runtime::Options& options) {
  constexpr std::string_view kNumberedGpu = "cuda:";
  const bool numbered = text.starts_with(kNumberedGpu);
  options.device_index = numbered ? read_integer(text.substr(kNumberedGpu.size()), 0, kLargestDeviceIndex) : 0;
  options.device = read_choice<DeviceKind>(
      numbered ? "cuda" : text, {{"auto", DeviceKind::kAuto}, {"cpu", DeviceKind::kCpu}, {"cuda", DeviceKind::kCuda}});
}

jobs::Shard read_shard(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 2) throw UsageError(concat("'", text, "' is not I/N."));
  const int count = read_integer(parts[1], 1, INT_MAX);
  return {read_integer(parts[0], 0, count - 1), count};
}

/// Reads a name that ffmpeg cannot take for an option or a list of them.
std::string read_word(const std::string& text) {
  const std::string word = lowercase(text);
  if (!word.empty() && !word.starts_with('-') &&
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos)
    return word;
  throw UsageError(concat("'", text, "' is not a name of letters and digits."));
}

Precision read_precision(std::string_view text) {
  return read_choice<Precision>(text,
                                {{"auto", Precision::kAuto}, {"fp32", Precision::kFp32}, {"fp16", Precision::kFp16}});
}

}  // namespace

void Reporting::declare(Flags& flags) {
  flags.section("Reporting");
  flags.toggle("--json", "Print results on standard output, one JSON object a line", json);
  flags.toggle("--quiet", "Log only warnings and errors, and show no progress", quiet);
  flags.toggle("--verbose", "Log details too", verbose);
  flags.displaces("--quiet", "--verbose");
}

void Reporting::apply() const {
  log::set_level(verbose ? log::Level::kDebug : quiet ? log::Level::kWarning : log::Level::kInfo);
}

void Timing::declare(Flags& flags) {
  flags.section("Timing");
  flags.toggle_or_option("--benchmark", "layers|ops", "Time the work, each layer or the operators; keeps no files",
                         [this](const auto& text) {
                           wanted = text != "false";
                           const bool named = wanted && !text.empty();
                           ops = named && read_choice<bool>(text, {{"layers", false}, {"ops", true}});
                           options.layers = named && !ops;
                         });
  flags.option("--benchmark-iterations", {"N", "20"}, "Timed batches (default: a few seconds' worth)",
               [this](const auto& text) { options.iterations = read_integer(text, 1, INT_MAX); });
}

void Timing::check() const {
  if (options.iterations && !wanted) throw UsageError("--benchmark-iterations needs --benchmark.");
}

void Timing::check_whole_job() const {
  check();
  if (options.layers) throw UsageError("--benchmark=layers is for rendering and restoring. Pass --benchmark alone.");
}

void declare_outdir_flag(Flags& flags, jobs::OutputOptions& files, bool with_short_name) {
  flags.option(with_short_name ? "--outdir,-o" : "--outdir", {"FOLDER", "pictures"}, "Where the files go (default out)",
               [&](const auto& text) { files.folder = read_path(text); });
}

void declare_weights_flag(Flags& flags, std::filesystem::path& folder) {
  flags.option("--weights-dir", {"FOLDER", "weights"},
               "Holds the networks' weights (default: download them into the cache)",
               [&](const auto& text) { folder = read_path(text); });
}

void declare_upscaler_flags(Flags& flags, upscale::Choice& choice, const std::string& help) {
  flags.option("--upscaler,--model-name", {"NAME", upscale::kUsualUpscaler}, help,
               [&](const auto& text) { choice.name = text == "none" ? "" : read_path(text); });
  flags.option("--denoise,--denoise-strength", {"S", "0.2"},
               "For realesr-general-x4v3: 0 keeps grain, 1 removes most (default 0.5)",
               [&](const auto& text) { choice.denoise = read_number(text, 0, 1); });
}

void declare_tile_flag(Flags& flags, int& tile) {
  flags.option("--tile", {"N", "512"},
               concat("The side of the upscaler's tiles; 0 for none (default ", upscale::kUsualTile, ")"),
               [&](const auto& text) {
                 constexpr int kSmallest = 8;
                 tile = text == "0" ? 0 : read_integer(text, kSmallest, INT_MAX);
               });
}

void declare_quality_flag(Flags& flags, std::optional<int>& quality) {
  flags.option("--quality", {"N", "90"}, "From 1 to 100, for jpg (default 95) and webp (default lossless)",
               [&](const auto& text) { quality = read_integer(text, 1, 100); });
}

void declare_codec_flags(Flags& flags, media::VideoCodec& codec) {
  flags.option("--codec", {"NAME", "prores"},
               "h264 (default), hevc, vp9, prores, ffv1, h264_nvenc, or another of ffmpeg's",
               [&](const auto& text) { codec.name = read_word(text); });
  flags.option("--crf", {"N", "23"}, "Lower is better and larger (default 18 for H.264, and otherwise 20)",
               [&](const auto& text) { codec.crf = read_integer(text, 0, 63); });
  flags.option("--preset", {"NAME", "veryfast"}, "The encoder's speed, such as veryfast or slow",
               [&](const auto& text) { codec.preset = read_word(text); });
}

void declare_overwrite_flag(Flags& flags, jobs::OutputOptions& files) {
  flags.toggle("--overwrite", "Keep no NAME.~N~ of another program's file that is in the way", files.overwrite);
  flags.collect_configs(files.inputs);
}

void declare_output_flags(Flags& flags, jobs::OutputOptions& files) {
  declare_overwrite_flag(flags, files);
  flags.toggle("--resume", "Skip what an earlier run has finished", files.resume);
  flags.option("--shard", {"I/N", "0/4"}, "Take every Nth item from I, counted from 0",
               [&](const auto& text) { files.shard = read_shard(text); });
}

void declare_device_flag(Flags& flags, runtime::Options& options) {
  flags.option("--device", {"auto|cpu|cuda[:N]"}, "auto: the GPU if there is one",
               [&](const auto& text) { read_device(text, options); });
}

void declare_runtime_flags(Flags& flags, runtime::Options& options, const std::string& precision_help) {
  flags.section("Running");
  declare_device_flag(flags, options);
  flags.option("--precision", {"auto|fp32|fp16"}, precision_help,
               [&](const auto& text) { options.precision = read_precision(text); });
  flags.option("--ops", {"fused|reference"}, "reference: stock libtorch operators, for comparison",
               [&](const auto& text) {
                 options.reference_ops = read_choice<bool>(text, {{"fused", false}, {"reference", true}});
               });
  flags.option("--batch", {"N", "8"}, "Pictures or faces at once (default: by the GPU's free memory)",
               [&](const auto& text) { options.batch = read_integer(text, 1, kLargestBatch); });
  flags.option("--threads", {"N", "4"}, "CPU threads (default: the cores at hand)",
               [&](const auto& text) { options.threads = read_integer(text, 1, kMostThreads); });
  flags.toggle("--deterministic", "The same bytes every time on one machine and build", options.deterministic);
}

}  // namespace gan::cli
