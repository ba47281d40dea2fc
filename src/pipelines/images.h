// Seeds to PNG files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "models/noise_mode.h"
#include "pipelines/seeds.h"
#include "runtime/options.h"

namespace gan::pipelines {

/// A class drawn from each picture's seed.
struct RandomClass {};

/// What shapes a picture, apart from its seed.
struct PictureSettings {
  double truncation = 1;
  std::optional<int64_t> truncation_cutoff{};  ///< the rows of w that are truncated; default all
  std::variant<std::monostate, int64_t, RandomClass> label{};
  double translate_x = 0, translate_y = 0;  ///< in image widths
  double rotate = 0;                        ///< in degrees
  std::optional<models::NoiseMode> noise_mode{};  ///< default kConst
};

struct ImagesJob {
  std::string network;  ///< as open_network takes it
  Seeds seeds;
  PictureSettings settings;
  std::filesystem::path outdir = "out";
  runtime::Options runtime;
};

struct PictureResult {
  uint32_t seed = 0;
  std::optional<int64_t> label;
  std::filesystem::path output;
  std::string error;  ///< empty if the file was written
};

/// Told how a job goes, from any thread but never from two at once. Either member may be empty.
struct ImagesObserver {
  std::function<void()> started;  ///< the model is loaded
  std::function<void(const PictureResult&)> finished;
};

/// Renders every seed to `outdir`/seed0007.png and returns the number of pictures that failed. A picture that fails
/// does not stop the others. What stops them all (a bad model or class, a folder that takes no files) is a UserError.
int64_t render_images(const ImagesJob& job, const ImagesObserver& observer = {});

}  // namespace gan::pipelines
