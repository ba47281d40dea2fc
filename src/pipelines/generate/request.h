// The pictures that a command line, or one line of a jobs file, asks for. None of it has been checked against a model.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "checkpoint/array.h"
#include "imaging/geometry.h"
#include "models/noise_mode.h"
#include "pipelines/generate/seeds.h"
#include "pipelines/upscale/weights.h"

namespace gan::generate {

/// A class drawn from each picture's seed.
struct RandomClass {};

/// What is done to a picture between the network and its file, in this order.
struct Finishing {
  upscale::Choice upscaler{};
  int tile = upscale::kUsualTile;
  std::optional<imaging::Size> size{};
  imaging::Fit fit = imaging::Fit::kCrop;
  std::optional<int> quality{};  ///< of a JPEG or a WebP
};

/// What shapes a picture, apart from its latent.
struct PictureSettings {
  double truncation = 1;
  std::optional<int64_t> truncation_cutoff{};  ///< the rows of w that are truncated; default all
  std::variant<std::monostate, int64_t, RandomClass> label{};
  double translate_x = 0, translate_y = 0;        ///< in image widths
  double rotate = 0;                              ///< in degrees
  std::optional<models::NoiseMode> noise_mode{};  ///< default kConst, or the noise that a projector fitted
  Finishing finishing{};
};

/// Files or folders of latents, or the numbers themselves.
using LatentSource = std::variant<std::vector<std::filesystem::path>, checkpoint::Array>;

enum class LatentSpace { kZ, kW };

struct GivenLatents {
  LatentSpace space;
  LatentSource source;
};

/// The values of the settings that have several, with a picture for each.
struct Sweep {
  std::vector<double> truncations{};
  std::optional<Seeds> classes{};
  bool all_classes = false;

  bool empty() const { return truncations.empty() && !classes && !all_classes; }
};

/// Pictures near a w, which are numbered from 0.
struct Variations {
  int64_t first = 0, count = 1;
};

/// Rows of w that come from another picture: a seed's, with the same truncation and class, or a saved latent's.
struct StyleMix {
  std::optional<uint32_t> seed{};
  std::optional<LatentSource> w{};
  std::optional<Seeds> styles{};

  bool has_donor() const { return seed || w; }
  Seeds rows() const { return styles.value_or(Seeds("0-6")); }
};

inline constexpr double kUsualRadius = 0.3;

struct Request {
  /// The default is seed 0. With `latents`, the first seed feeds a random class and random noise, and nothing else.
  std::optional<Seeds> seeds;
  std::optional<GivenLatents> latents;
  std::optional<int64_t> index;  ///< takes only this one of the latents
  std::string latent_digest{};   ///< without an index, takes only the latent that has this digest, if one has
  StyleMix mix;                  ///< it comes first, and variations and edits move its result
  std::optional<LatentSource> direction;
  std::optional<int64_t> component;  ///< takes this one of several directions
  std::map<int64_t, double> edit;    ///< or takes the sum of these of them, each times its length
  std::vector<double> strengths;     ///< a picture for each; default 1
  std::optional<Seeds> styles;       ///< the rows of w that the direction moves; default all
  PictureSettings settings;
  Sweep sweep;  ///< it wins over the settings
  std::optional<Variations> variations;
  /// Of the variations, or of a video's circle. 1 is the typical distance of a w from the mean.
  std::optional<double> radius;

  bool gives_w() const { return latents && latents->space == LatentSpace::kW; }
  /// Whether the mapping network has a say, and with it the truncation and the class.
  bool is_mapped() const { return !gives_w() || mix.seed; }
};

/// The files and folders of latents that a request names.
std::vector<std::filesystem::path> named_files(const Request& request);

}  // namespace gan::generate
