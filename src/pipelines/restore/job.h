// Restores or enlarges pictures or a video, from files to files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "jobs/output.h"
#include "media/encode_picture.h"
#include "pipelines/restore/settings.h"
#include "runtime/options.h"

namespace gan::restore {

struct Job {
  Settings settings;
  std::filesystem::path input;        ///< a picture, a video or a folder of pictures
  jobs::OutputOptions files;          ///< if its folder is empty, the results go to one under `results`
  std::filesystem::path weights_dir;  ///< if empty, the cache, into which what is missing is downloaded
  std::string suffix;
  media::Format format = media::Format::kPng;
  std::optional<int> quality;
  bool recursive = false;
  bool save_frames = false;
  std::string frame_rate;  ///< of the video that is written; if empty, the source's
  media::VideoCodec codec;
  runtime::Options runtime;
};

struct Networks;
using NetworkLoader = std::function<std::shared_ptr<const Networks>(const Job&)>;

/// Chooses the device, and loads those networks that the job needs.
std::shared_ptr<const Networks> load_networks(const Job& job);

/// Returns the number of inputs that failed. A picture that fails does not stop the others. What stops them all (no
/// input, no weights, a frame of a video that fails, a full disk) is a UserError. Nothing is loaded if there is nothing
/// to do. An output's key has the `input`, and for a video the `frame`; its details have the `faces`.
int64_t run(const Job& job, const jobs::Observer& observer = {}, const NetworkLoader& load = load_networks);

}  // namespace gan::restore
