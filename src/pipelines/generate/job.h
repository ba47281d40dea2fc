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

struct Job {
  std::string network;  ///< as hub::open_network takes it
  Request request{};
  jobs::OutputOptions files{.folder = "out"};
  std::optional<media::Format> format = media::Format::kPng;  ///< nullopt for one .npz file that holds all pictures
  bool save_latents = false;
  runtime::Options runtime{};
};

struct Grid {
  int64_t columns = 1, rows = 1;

  int64_t cells() const { return columns * rows; }
};

}  // namespace gan::generate
