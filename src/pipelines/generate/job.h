// What the rendering jobs have in common. No torch header, so that the command line can fill it in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "jobs/output.h"
#include "media/encode_picture.h"
#include "pipelines/generate/request.h"
#include "runtime/options.h"

namespace gan::generate {

/// The rendered file that a job's settings came from.
struct Origin {
  std::filesystem::path file{};
  /// The part of its record that says what it was made of. The job must be made of the same.
  jobs::Provenance digests = jobs::Provenance::object();
};

struct Job {
  std::string network;  ///< as hub::open_network takes it
  Request request{};
  jobs::OutputOptions files{.folder = "out"};
  std::optional<media::Format> format = media::Format::kPng;  ///< nullopt for one .npz file that holds all pictures
  bool save_latents = false;
  runtime::Options runtime{};
  std::filesystem::path weights_dir{};  ///< of the upscalers; if empty, the cache
  Origin origin{};

  /// How the generator runs. Batches of different sizes give pictures that differ by 1 level, and resizing or upscaling
  /// would magnify that, so such a job is deterministic unless the user has chosen a batch.
  runtime::Options generator_options() const {
    const Finishing& finishing = request.settings.finishing;
    runtime::Options options = runtime;
    options.deterministic |= !runtime.batch && (finishing.size || !finishing.upscaler.name.empty());
    return options;
  }
};

struct Grid {
  int64_t columns = 1, rows = 1;

  int64_t cells() const { return columns * rows; }
};

/// How the cells of a contact sheet look.
struct CellStyle {
  std::optional<int64_t> thumbnail{};  ///< their longer side; default the pictures' own
  bool labels = false;

  bool is_plain() const { return !thumbnail && !labels; }
};

}  // namespace gan::generate
