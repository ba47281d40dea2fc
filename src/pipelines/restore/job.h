// Restores or enlarges pictures and videos, from files to files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "jobs/output.h"
#include "media/encode_picture.h"
#include "pipelines/restore/settings.h"
#include "runtime/options.h"

namespace gan::restore {

struct Job {
  Settings settings;
  std::filesystem::path input;  ///< a picture, a video or a folder of them
  std::vector<std::filesystem::path> more_inputs;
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

  /// All the inputs that it names.
  std::vector<std::filesystem::path> paths() const {
    std::vector<std::filesystem::path> all{input};
    all.insert(all.end(), more_inputs.begin(), more_inputs.end());
    return all;
  }
};

struct Networks;
using NetworkLoader = std::function<std::shared_ptr<const Networks>(const Job&)>;

/// Chooses the device, and loads those networks that the job needs.
std::shared_ptr<const Networks> load_networks(const Job& job);

/// Returns the number of outputs that failed. An input that fails does not stop the others. What stops them all (no
/// input, no weights, a full disk, the failure of a video that is the whole job) is a UserError. The networks are
/// loaded once, and not at all if there is nothing to do. An output's key has the `input`, for a video the `frame`, and
/// the `fidelity_weight` if there are several. Its details have the `faces`, and any `turn` and `warnings`.
int64_t run(const Job& job, const jobs::Observer& observer = {}, const NetworkLoader& load = load_networks);

}  // namespace gan::restore
