// Pictures or a video, from files to files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "media/write_picture.h"
#include "pipelines/restore/outcome.h"
#include "pipelines/restore/settings.h"
#include "jobs/shard.h"
#include "runtime/options.h"

namespace gan::pipelines::restore {

struct Job {
  Settings settings;
  std::filesystem::path input;        ///< a picture, a video or a folder of pictures
  std::filesystem::path output;       ///< a folder; if empty, one under `results`
  std::filesystem::path weights_dir;  ///< if empty, the cache, into which what is missing is downloaded
  std::string suffix;
  media::Format format = media::Format::kPng;
  bool recursive = false, resume = false;
  Shard shard;
  bool save_frames = false;
  std::string frame_rate;  ///< of the video that is written; if empty, the source's
  runtime::Options runtime;
};

/// What became of a picture, or of a frame of a video.
struct Result {
  std::filesystem::path input, output;
  std::optional<int64_t> frame = std::nullopt;
  std::vector<Detection> faces{};
  bool skipped = false;  ///< an earlier run has done it
  std::string error{};
};

/// Told how a job goes, from any thread but never from two at once. Either member may be empty.
struct Observer {
  std::function<void(std::optional<int64_t> results)> started;  ///< for a video the number is an estimate
  std::function<void(const Result&)> finished;
};

struct Networks;
using NetworkLoader = std::function<std::shared_ptr<const Networks>(const Job&)>;

/// Chooses the device, and loads those networks that the job needs.
std::shared_ptr<const Networks> load_networks(const Job& job);

/// Returns the number of inputs that failed. A picture that fails does not stop the others. What stops them all (no
/// input, no weights, a frame of a video that fails) is a UserError. Nothing is loaded if there is nothing to do.
int64_t run(const Job& job, const Observer& observer = {}, const NetworkLoader& load = load_networks);

}  // namespace gan::pipelines::restore
