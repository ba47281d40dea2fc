#pragma once

#include <optional>

#include "pipelines/generate/frame_encoder.h"
#include "pipelines/generate/image_writer.h"

namespace gan::generate {

/// Puts the cells of each frame together, and saves the frames as pictures or, after `open_video`, hands them to
/// the encoder. Each of a frame's samples carries the frame's output.
class FrameWriter : public ImageWriter {
 public:
  FrameWriter(const VideoJob& job, const GeneratorSession& session, const jobs::Observer& observer,
              const Settings& settings);

  /// Starts the encoder. `provenance` holds the video's settings.
  void open_video(int64_t frames, const jobs::Provenance& provenance);

  void save(Sample sample) override;
  int64_t finish() override;

  /// The time that this thread has waited for ffmpeg, and that ffmpeg has taken.
  double milliseconds_waited() const { return waited_; }
  double milliseconds_encoded() const { return encoder_->milliseconds(); }

 private:
  /// Returns false while the frame lacks cells. Otherwise the sample now holds the frame, or no pixels if a cell
  /// failed.
  bool completes_frame(Sample& sample);

  const VideoJob& job_;
  weights::PictureShape cell_shape_;
  c10::Device device_;
  int64_t cells_taken_ = 0;
  std::optional<ImageGrid> frame_;
  jobs::Provenance video_provenance_;
  at::Tensor last_frame_;                  ///< as the encoder takes it
  std::shared_ptr<FrameEncoder> encoder_;  ///< shared with the writer's thread, which the base class ends later
  double waited_ = 0;
};

}  // namespace gan::generate
