#include "cli/picture_flags.h"

#include <algorithm>
#include <climits>
#include <tuple>

#include "cli/values.h"

namespace gan::cli {
namespace {

using generate::LatentSpace;
using generate::Seeds;

std::vector<std::filesystem::path> read_paths(const std::vector<std::string>& texts) {
  std::vector<std::filesystem::path> paths(texts.size());
  std::ranges::transform(texts, paths.begin(), read_path);
  return paths;
}

std::vector<double> read_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ',')) numbers.push_back(read_number(part));
  return numbers;
}

std::optional<media::Format> read_picture_format(std::string_view text) {
  using enum media::Format;
  return read_choice<std::optional<media::Format>>(
      text == "jpeg" ? "jpg" : text, {{"png", kPng}, {"jpg", kJpeg}, {"webp", kWebp}, {"npz", std::nullopt}});
}

}  // namespace

generate::Grid read_grid(std::string_view text) {
  constexpr int kLongestSide = 4096;
  const std::string lower = lowercase(std::string(text));
  const std::vector<std::string_view> sides = split(lower, lower.find(',') == std::string::npos ? 'x' : ',');
  if (sides.size() != 2) throw UsageError(concat("'", text, "' is not columns and rows, such as 4x3."));
  return {read_integer(sides[0], 1, kLongestSide), read_integer(sides[1], 1, kLongestSide)};
}

Seeds read_styles(const std::string& text) {
  try {
    return Seeds(text);
  } catch (const UsageError&) {
    throw UsageError(concat("'", text, "' is not a list of rows of w, such as 0-6 or 4,5,8-13."));
  }
}

void check_edit(const generate::Request& request) {
  if (!request.direction && !request.strengths.empty()) throw UsageError("--strength needs --direction.");
  if (!request.direction && request.component) throw UsageError("--component needs --direction.");
}

void declare_network_flag(Flags& flags, std::string& network) {
  flags.section("Pictures");
  flags.option("--network,--model", "MODEL", "A file, folder, official name, URL or random:PRESET (default: a demo)",
               [&](const auto& text) { network = read_path(text); });
}

void declare_setting_flags(Flags& flags, generate::PictureSettings& settings) {
  flags.option("--truncation,--trunc", "PSI", "Below 1: more typical, less varied (default 1)",
               [&](const auto& text) { settings.truncation = read_number(text); });
  flags.option("--truncation-cutoff", "ROWS", "Truncate only the first rows of w (default all)",
               [&](const auto& text) { settings.truncation_cutoff = read_integer(text, 0, INT_MAX); });
  flags.option("--class", "N|random", "For a conditional model; random follows from the seed", [&](const auto& text) {
    if (text == "random") {
      settings.label = generate::RandomClass();
    } else {
      settings.label = int64_t{read_integer(text, 0, INT_MAX)};
    }
  });
  flags.option("--noise-mode", "const|random|none", "StyleGAN2's noise; random follows from the seed (default const)",
               [&](const auto& text) {
                 using enum models::NoiseMode;
                 settings.noise_mode =
                     read_choice<models::NoiseMode>(text, {{"const", kConst}, {"random", kRandom}, {"none", kNone}});
               });
  flags.option("--translate", "X,Y", "Move a StyleGAN3 picture, in picture widths (default 0,0)",
               [&](const auto& text) { std::tie(settings.translate_x, settings.translate_y) = read_pair(text); });
  flags.option("--rotate", "DEGREES", "Turn a StyleGAN3 picture (default 0)",
               [&](const auto& text) { settings.rotate = read_number(text); });
}

void declare_request_flags(Flags& flags, generate::Request& request, Seeds::Repeats repeats) {
  flags.option("--seeds,--seed", "LIST", "Such as 7 or 0,1,4-6",
               [&request, repeats](const auto& text) { request.seeds = Seeds(text, repeats); });
  declare_setting_flags(flags, request.settings);

  flags.section("Latents");
  flags.list_option("--projected-w", "FILE", "W or W+ in place of seeds: .npy, .npz, .pt or a folder; may be repeated",
                    [&](const auto& texts) { request.latents = {LatentSpace::kW, read_paths(texts)}; });
  flags.list_option("--z", "FILE", "The same for z",
                    [&](const auto& texts) { request.latents = {LatentSpace::kZ, read_paths(texts)}; });
  flags.exclude("--z", "--projected-w");
  flags.displaces("--seeds", "--projected-w");
  flags.displaces("--seeds", "--z");
  flags.option("--index", "N", "Only this one of those latents, counted from 0",
               [&](const auto& text) { request.index = read_integer(text, 0, INT_MAX); });
  flags.option("--direction", "FILE", "An editing direction, added to w",
               [&](const auto& text) { request.direction = read_paths({text}); });
  flags.option("--component", "K", "Which direction of a file that holds several, counted from 0",
               [&](const auto& text) { request.component = read_integer(text, 0, INT_MAX); });
  flags.option("--strength", "A,B,...", "How far along it; a picture for each (default 1)",
               [&](const auto& text) { request.strengths = read_numbers(text); });
  flags.option("--styles", "LIST", "The rows of w that it moves, such as 0-6 (default all)",
               [&](const auto& text) { request.styles = read_styles(text); });
}

void declare_file_flags(Flags& flags, generate::Job& job) {
  flags.section("Files");
  declare_outdir_flag(flags, job.files);
  flags.option("--format", "png|jpg|webp|npz", "npz: all pictures in one samples.npz (default png)",
               [&](const auto& text) { job.format = read_picture_format(text); });
  declare_output_flags(flags, job.files);
}

void declare_running_flags(Flags& flags, generate::Job& job, Timing& timing, Reporting& reporting) {
  declare_runtime_flags(flags, job.runtime, "auto: the fastest that stays within 3 levels of fp32");
  timing.declare(flags);
  reporting.declare(flags);
}

}  // namespace gan::cli
