// The pictures that a command line, or one line of a jobs file, asks for. None of it has been checked against a model.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <variant>
#include <vector>

#include "checkpoint/array.h"
#include "models/noise_mode.h"
#include "pipelines/generate/seeds.h"

namespace gan::generate {

/// A class drawn from each picture's seed.
struct RandomClass {};

/// What shapes a picture, apart from its latent.
struct PictureSettings {
  double truncation = 1;
  std::optional<int64_t> truncation_cutoff{};  ///< the rows of w that are truncated; default all
  std::variant<std::monostate, int64_t, RandomClass> label{};
  double translate_x = 0, translate_y = 0;        ///< in image widths
  double rotate = 0;                              ///< in degrees
  std::optional<models::NoiseMode> noise_mode{};  ///< default kConst, or the noise that a projector fitted
};

/// Files or folders of latents, or the numbers themselves.
using LatentSource = std::variant<std::vector<std::filesystem::path>, checkpoint::Array>;

enum class LatentSpace { kZ, kW };

struct GivenLatents {
  LatentSpace space;
  LatentSource source;
};

struct Request {
  /// The default is seed 0. With `latents`, the first seed feeds a random class and random noise, and nothing else.
  std::optional<Seeds> seeds;
  std::optional<GivenLatents> latents;
  std::optional<int64_t> index;  ///< takes only this one of the latents
  std::optional<LatentSource> direction;
  std::optional<int64_t> component;  ///< takes this one of several directions
  std::vector<double> strengths;     ///< a picture for each; default 1
  std::optional<Seeds> styles;       ///< the rows of w that the direction moves; default all
  PictureSettings settings;
};

/// The files and folders of latents that a request names.
std::vector<std::filesystem::path> named_files(const Request& request);

}  // namespace gan::generate
