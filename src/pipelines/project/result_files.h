#pragma once

#include <mutex>
#include <set>

#include "jobs/input_files.h"
#include "jobs/output_files.h"
#include "media/video.h"
#include "pipelines/project/projector.h"

namespace gan::project {

/// Names and writes the files of each target. An output's path is its proj.png, and its companion the latents.
class ResultFiles {
 public:
  /// `settings` is the part of the record that all targets share. The job must outlive this object.
  ResultFiles(const Job& job, const std::vector<jobs::Input>& inputs, jobs::Provenance settings);

  /// A target's output, which may already have failed or be skipped.
  jobs::Output output_of(const jobs::Input& input);

  /// Writes the four files, proj.png last. Those of a search that is not `complete` say so in their record, and an
  /// earlier run's latents are then kept as a backup.
  void write(const jobs::Output& output, const at::Tensor& target, const Projection& projection, bool complete);

  /// proj.mp4: the target beside the picture of each step.
  class Video {
   public:
    Video(const jobs::Output& output, at::Tensor target);

    /// image: float32 [C,H,W] on any device.
    void add(const at::Tensor& image);

   private:
    friend class ResultFiles;

    at::Tensor target_;
    media::VideoWriter writer_;
  };

  void finish(const jobs::Output& output, Video& video);

 private:
  const Job& job_;
  jobs::Provenance settings_;
  jobs::OutputFiles files_;
  std::mutex mutex_;
  std::set<std::filesystem::path> saved_early_;
};

}  // namespace gan::project
