#include "pipelines/generate/frame_encoder.h"

#include <iostream>

#include "base/text.h"
#include "imaging/yuv.h"
#include "jobs/measuring.h"
#include "pipelines/generate/session.h"

namespace gan::generate {
namespace {

at::Tensor over_white(const at::Tensor& frame) {
  if (frame.size(2) % 2 != 0) return frame;
  const at::Tensor values = frame.to(at::kFloat);
  return imaging::rounded(values.slice(2, 0, -1).sub(255).mul_(values.slice(2, -1)).div_(255).add_(255), at::kByte);
}

}  // namespace

FrameEncoder::FrameEncoder(const VideoJob& job, const weights::PictureShape& shape, int64_t frames) {
  const int width = static_cast<int>(shape.width), height = static_cast<int>(shape.height);
  if (job.is_piped()) {
    planes_ = stream_.emplace(std::cout, width, height, job.fps).planes();
    return;
  }
  const media::VideoFormat format = media::video_format_by_name(job.output).value();
  const media::VideoWriter::Settings settings{.width = width,
                                              .height = height,
                                              .frame_rate = decimal(job.fps),
                                              .audio_source = job.audio,
                                              .format = format,
                                              .channels = static_cast<int>(shape.channels),
                                              .codec = job.codec,
                                              .seconds = static_cast<double>(frames) / job.fps,
                                              .offers_planes = true};
  planes_ = file_.emplace(job.output, settings).planes();
}

at::Tensor FrameEncoder::convert(const at::Tensor& frame, c10::Device device) const {
  if (!planes_) return frame.cpu().contiguous();
  const auto& [width, height, half_height, depth, bt601] = *planes_;
  return imaging::to_yuv(over_white(frame.to(device)), {{width, height}, half_height, depth, bt601}).cpu();
}

void FrameEncoder::write(const at::Tensor& converted) {
  const std::string_view bytes(static_cast<const char*>(converted.const_data_ptr()), converted.nbytes());
  milliseconds_ += jobs::milliseconds_of([&] {
    if (stream_) {
      stream_->write_planes(bytes);
    } else if (planes_) {
      file_->write_planes(bytes);
    } else {
      file_->write(view_of(converted));
    }
  });
}

void FrameEncoder::finish(std::string_view provenance) {
  if (file_) milliseconds_ += jobs::milliseconds_of([&] { file_->finish(provenance); });
}

}  // namespace gan::generate
