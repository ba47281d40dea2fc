#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

#include "media/y4m_writer.h"
#include "pipelines/generate/video.h"
#include "weights/model.h"

namespace gan::generate {

/// Takes a video's frames to ffmpeg, or to standard output.
class FrameEncoder {
 public:
  FrameEncoder(const VideoJob& job, const weights::PictureShape& shape, int64_t frames);

  /// Converts a frame to what the encoder takes, which for most is YUV. That is done on `device`, and the result is on
  /// the host. One thread may call it while another writes.
  at::Tensor convert(const at::Tensor& frame, c10::Device device) const;

  void write(const at::Tensor& converted);
  void finish(std::string_view provenance);

  /// The time that writing and finishing have taken.
  double milliseconds() const { return milliseconds_; }

 private:
  std::optional<media::VideoWriter> file_;
  std::optional<media::Y4mWriter> stream_;
  std::optional<media::Planes> planes_;
  double milliseconds_ = 0;
};

}  // namespace gan::generate
