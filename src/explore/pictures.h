#pragma once

#include "explore/device_queue.h"
#include "explore/http.h"
#include "explore/request_reader.h"
#include "pipelines/generate/keyframes.h"

namespace gan::explore {

/// Answers the requests whose body is a jobs line. Any thread may use it.
class Pictures {
 public:
  /// All must outlive it.
  Pictures(const Job& job, Renderer& renderer, DeviceQueue& queue, KnownFiles& files)
      : job_(job), renderer_(renderer), queue_(queue), files_(files), reader_(job, renderer.info(), files) {}

  /// The line's picture. With the parameter `frame`, it is that frame of the loop through the line's latents.
  Reply draw(const Call& call, media::Format format);

  /// Each saves a file of the line in --outdir, and gives its name.
  std::string save_picture(std::string_view line);
  std::string save_latent(std::string_view line);

  /// The `command` and the jobs `line` that make the line's picture.
  Json picture_command(std::string_view line);
  /// The `command` that makes a video of the loop through the line's latents.
  Json loop_command(const Call& call);

 private:
  struct LoopPreview;
  struct Kept {
    std::string provenance;
    std::shared_ptr<const Drawing> drawing;
  };

  /// A channel's last picture is kept, since the page asks for it again as a PNG, and then to save it.
  std::shared_ptr<const Drawing> drawing_of(const generate::Sample& sample, const std::string& channel);
  generate::Sample frame_of(const Call& call);

  const Job& job_;
  Renderer& renderer_;
  DeviceQueue& queue_;
  KnownFiles& files_;
  RequestReader reader_;

  std::mutex mutex_;
  Kept last_;
  std::shared_ptr<const LoopPreview> loop_;  ///< the last that was asked for
};

}  // namespace gan::explore
