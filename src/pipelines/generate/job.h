// What the rendering jobs have in common. No torch header, so that the command line can fill it in.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "media/write_picture.h"
#include "pipelines/generate/request.h"
#include "jobs/shard.h"
#include "runtime/options.h"

namespace gan::pipelines {

/// Where the pictures go, and which of them this process makes.
struct Delivery {
  std::filesystem::path outdir = "out";
  std::optional<media::Format> format = media::Format::kPng;  ///< nothing for one .npz file that holds them all
  bool save_latents = false, resume = false;
  Shard shard;
  std::vector<std::filesystem::path> inputs;  ///< never replaced, like the model and the latents
};

struct Job {
  std::string network;  ///< as open_network takes it
  Request request;
  Delivery delivery;
  runtime::Options runtime;
};

struct Grid {
  int64_t columns = 1, rows = 1;

  int64_t cells() const { return columns * rows; }
};

/// What tells a picture from the others of its job. Each member is there where it applies.
struct PictureKey {
  std::optional<int64_t> line, frame;
  std::optional<uint32_t> seed, style_seed;
  std::optional<int64_t> index;  ///< among the given latents
  std::optional<int64_t> label;
  std::optional<double> strength;
};

struct PictureResult {
  PictureKey key;
  std::filesystem::path output;
  std::filesystem::path latents{};  ///< with `save_latents`
  bool skipped = false;             ///< an earlier run has done it
  std::string error{};              ///< empty if the file was written
};

/// Told how a job goes: in the job's order, and from any thread but never from two at once. Members may be empty.
struct Observer {
  std::function<void(std::optional<int64_t> pictures)> started{};  ///< the model is loaded
  std::function<void(const PictureResult&)> finished{};
  std::function<void(const PictureResult&)> sheet_finished{};
};

}  // namespace gan::pipelines
