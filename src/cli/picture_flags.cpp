#include "cli/picture_flags.h"

#include <algorithm>
#include <climits>
#include <set>
#include <tuple>

#include "base/log.h"
#include "cli/values.h"
#include "media/picture.h"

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

void read_truncation(const std::string& text, generate::Request& request) {
  std::vector<double> values;
  for (std::set<double> seen; const double value : read_numbers(text)) {
    if (seen.insert(value).second) values.push_back(value);
  }
  if (values.size() == 2 && text.starts_with("0,") && values[1] > 2) {
    log::warning(
        concat("--truncation ", text, " is two values. For one, write it with a point: 0.", text.substr(2), "."));
  }
  request.settings.truncation = values.front();
  request.sweep.truncations = values.size() > 1 ? values : std::vector<double>();
}

void read_class(const std::string& text, generate::Request& request) {
  request.sweep.classes.reset();
  request.sweep.all_classes = text == "all";
  request.settings.label = std::monostate();
  if (text == "random") {
    request.settings.label = generate::RandomClass();
  } else if (text.find_first_of(",-", 1) != std::string::npos) {
    try {
      request.sweep.classes = Seeds(text);
    } catch (const UsageError&) {
      throw UsageError(concat("'", text, "' is not a list of classes."));
    }
  } else if (text != "all") {
    request.settings.label = int64_t{read_integer(text, 0, INT_MAX)};
  }
}

/// Reads "0=1.5,3=-2", in one text or several.
std::map<int64_t, double> read_edit(const std::vector<std::string>& texts) {
  constexpr size_t kMostTerms = 1024;  // The record of a JPEG has room for 64 KiB.
  std::map<int64_t, double> edit;
  for (const std::string& text : texts) {
    for (const std::string_view term : split(text, ',')) {
      const std::vector<std::string_view> sides = split(term, '=');
      if (sides.size() != 2) throw UsageError(concat("'", term, "' is not K=LENGTH."));
      edit[read_integer(sides[0], 0, INT_MAX)] = read_number(sides[1]);
      if (edit.size() > kMostTerms) throw UsageError(concat("it sums at most ", kMostTerms, " directions."));
    }
  }
  return edit;
}

void declare_style_mix_flags(Flags& flags, generate::StyleMix& mix) {
  flags.option("--mix-seed", {"N", "12"}, "Take some rows of w from this seed", [&](const auto& text) {
    mix.seed = read_seed(text);
    mix.w.reset();
  });
  flags.option("--mix-w", {"FILE", "seed0012.npz"}, "Or from this latent", [&](const auto& text) {
    mix.w = read_paths({text});
    mix.seed.reset();
  });
  flags.exclude("--mix-seed", "--mix-w");
  flags.displaces("--mix-seed", "--mix-w");
  flags.displaces("--mix-w", "--mix-seed");
  flags.option("--mix-styles", {"LIST", "8-15"}, "Those rows (default 0-6)",
               [&](const auto& text) { mix.styles = read_styles(text); });
}

imaging::Size read_size(const std::string& text) {
  constexpr int kLongestSide = 65535;
  const auto [width, height] = read_sides(text, "a width and a height", kLongestSide);
  const imaging::Size size{width, height};
  if (size.area() <= media::kMaxPixels) return size;
  throw UsageError(concat("'", text, "' is over ", media::kMaxPixels / 1'000'000, " megapixels."));
}

}  // namespace

generate::Grid read_grid(std::string_view text) {
  constexpr int kLongestSide = 4096;
  const auto [columns, rows] = read_sides(text, "columns and rows", kLongestSide);
  return {columns, rows};
}

Seeds read_styles(const std::string& text) {
  try {
    return Seeds(text);
  } catch (const UsageError&) {
    throw UsageError(concat("'", text, "' is not a list of rows of w."));
  }
}

void check_edit(const generate::Request& request) {
  if (!request.direction && !request.strengths.empty()) throw UsageError("--strength needs --direction.");
  if (!request.direction && request.component) throw UsageError("--component needs --direction.");
  if (!request.direction && !request.edit.empty()) throw UsageError("--edit needs --direction.");
}

void note_idle_quality(const generate::Job& job) {
  const bool is_lossy = job.format == media::Format::kJpeg || job.format == media::Format::kWebp;
  if (job.request.settings.finishing.quality && !is_lossy)
    log::info("--quality has no effect: it is for jpg and webp.");
}

void declare_network_flag(Flags& flags, std::string& network) {
  flags.section("Pictures");
  flags.option("--network,--model,--ckpt", {"MODEL", "model.pkl"},
               "A file, folder, official name, URL or random:PRESET (default: a demo)",
               [&](const auto& text) { network = read_path(text); });
}

void declare_setting_flags(Flags& flags, generate::Request& request) {
  generate::PictureSettings& settings = request.settings;
  flags.option("--truncation,--trunc,--truncation-psi", {"PSI,...", "0.7"},
               "Below 1: more typical, less varied; a picture for each (default 1)",
               [&](const auto& text) { read_truncation(text, request); });
  flags.option("--truncation-cutoff", {"ROWS", "8"}, "Truncate only the first rows of w (default all)",
               [&](const auto& text) { settings.truncation_cutoff = read_integer(text, 0, INT_MAX); });
  flags.option("--class", {"LIST|all|random", "3"},
               "For a conditional model; a picture for each; random follows from the seed",
               [&](const auto& text) { read_class(text, request); });
  flags.option("--noise-mode", {"const|random|none"}, "StyleGAN2's noise; random follows from the seed (default const)",
               [&](const auto& text) {
                 using enum models::NoiseMode;
                 settings.noise_mode =
                     read_choice<models::NoiseMode>(text, {{"const", kConst}, {"random", kRandom}, {"none", kNone}});
               });
  flags.option("--translate", {"X,Y", "0.25,-0.1"}, "Move a StyleGAN3 picture, in picture widths (default 0,0)",
               [&](const auto& text) { std::tie(settings.translate_x, settings.translate_y) = read_pair(text); });
  flags.option("--rotate", {"DEGREES", "15"}, "Turn a StyleGAN3 picture (default 0)",
               [&](const auto& text) { settings.rotate = read_number(text); });
}

void declare_request_flags(Flags& flags, generate::Request& request, Seeds::Repeats repeats) {
  flags.option("--seeds,--seed", {"LIST", "0,1,4-6"}, "Such as 7 or 0,1,4-6",
               [&request, repeats](const auto& text) { request.seeds = Seeds(text, repeats); });
  declare_setting_flags(flags, request);
  flags.option("--variations", {"N", "8"}, "So many pictures near each seed or latent",
               [&](const auto& text) { request.variations = {0, read_integer(text, 1, INT_MAX)}; });
  flags.option("--variation", {"K", "3"}, "Only this one of them, counted from 0",
               [&](const auto& text) { request.variations = {read_integer(text, 0, INT_MAX), 1}; });
  flags.exclude("--variations", "--variation");
  flags.displaces("--variations", "--variation");
  flags.displaces("--variation", "--variations");
  flags.option("--radius", {"R", "0.5"}, "How near; 1 is as far as a seed lies from the mean (default 0.3)",
               [&](const auto& text) { request.radius = read_number(text, 0, 100); });

  flags.section("Latents");
  flags.list_option("--projected-w,--dlatents", {"FILE", "projected_w.npz"},
                    "W or W+ in place of seeds: .npy, .npz, .pt or a folder; may be repeated",
                    [&](const auto& texts) { request.latents = {LatentSpace::kW, read_paths(texts)}; });
  flags.list_option("--z", {"FILE", "z.npy"}, "The same for z",
                    [&](const auto& texts) { request.latents = {LatentSpace::kZ, read_paths(texts)}; });
  flags.exclude("--z", "--projected-w");
  flags.displaces("--seeds", "--projected-w");
  flags.displaces("--seeds", "--z");
  flags.displaces("--projected-w", "--z");
  flags.displaces("--z", "--projected-w");
  flags.option("--index", {"N", "0"}, "Only this one of those latents, counted from 0",
               [&](const auto& text) { request.index = read_integer(text, 0, INT_MAX); });
  declare_style_mix_flags(flags, request.mix);
  flags.option("--direction", {"FILE", "directions.npz"}, "An editing direction, added to w",
               [&](const auto& text) { request.direction = read_paths({text}); });
  flags.option("--component", {"K", "0"}, "Which direction of a file that holds several, counted from 0",
               [&](const auto& text) {
                 request.component = read_integer(text, 0, INT_MAX);
                 request.edit.clear();
               });
  flags.list_option("--edit", {"K=LENGTH,...", "0=1.5,3=-2"}, "Or the sum of several, each times its length",
                    [&](const auto& texts) {
                      request.edit = read_edit(texts);
                      request.component.reset();
                    });
  flags.exclude("--component", "--edit");
  flags.displaces("--component", "--edit");
  flags.displaces("--edit", "--component");
  flags.option("--strength", {"A,B,...", "-2,0,2"}, "How far along it; a picture for each (default 1)",
               [&](const auto& text) { request.strengths = read_numbers(text); });
  flags.option("--styles", {"LIST", "0-6"}, "The rows of w that it moves, such as 0-6 (default all)",
               [&](const auto& text) { request.styles = read_styles(text); });
}

void declare_finishing_flags(Flags& flags, generate::Finishing& finishing) {
  flags.section("Finishing");
  declare_upscaler_flags(flags, finishing.upscaler,
                         concat("Enlarge with Real-ESRGAN, such as ", upscale::kUsualUpscaler));
  declare_tile_flag(flags, finishing.tile);
  flags.option("--size", {"WxH", "1920x1080"}, "Then resize to this",
               [&](const auto& text) { finishing.size = read_size(text); });
  flags.option("--fit", {"crop|pad|stretch"}, "How it takes another shape (default crop)", [&](const auto& text) {
    using enum imaging::Fit;
    finishing.fit = read_choice<imaging::Fit>(text, {{"crop", kCrop}, {"pad", kPad}, {"stretch", kStretch}});
  });
  declare_quality_flag(flags, finishing.quality);
}

void declare_cell_flags(Flags& flags, generate::CellStyle& style) {
  constexpr int kLargest = 16384;
  flags.option("--thumbnail", {"PIXELS", "128"}, "The longer side of each cell of grid.png",
               [&](const auto& text) { style.thumbnail = read_integer(text, 1, kLargest); });
  flags.toggle("--labels", "Print each cell's seed and settings on it", style.labels);
}

void declare_file_flags(Flags& flags, generate::Job& job, bool outdir_is_o) {
  declare_finishing_flags(flags, job.request.settings.finishing);
  declare_weights_flag(flags, job.weights_dir);
  flags.section("Files");
  declare_outdir_flag(flags, job.files, outdir_is_o);
  flags.option("--format", {"png|jpg|webp|npz"}, "npz: all pictures in one samples.npz (default png)",
               [&](const auto& text) { job.format = read_picture_format(text); });
  declare_output_flags(flags, job.files);
}

void declare_running_flags(Flags& flags, generate::Job& job, Timing& timing, Reporting& reporting) {
  declare_runtime_flags(flags, job.runtime, "auto: the fastest that stays within 3 levels of fp32");
  timing.declare(flags);
  reporting.declare(flags);
}

}  // namespace gan::cli
