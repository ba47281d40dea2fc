#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/ffmpeg.h"
#include "media/video.h"
#include "media/video_filters.h"

namespace gan::media {
namespace {

using ffmpeg::Section;

struct Timing {
  std::string rate = "25/1";
  double per_second = 25;
  std::optional<int64_t> frames;
  bool is_steady = true;
};

Timing stated_timing(const Section& video) {
  Timing timing;
  for (const char* key : {"r_frame_rate", "avg_frame_rate"}) {
    if (const double rate = video.number(key).value_or(0); rate > 0) timing = {video.text(key), rate, std::nullopt};
  }
  const double seconds = video.number("format.duration").value_or(0);
  const double frames = video.number("nb_frames").value_or(seconds * timing.per_second);
  if (frames >= 1) timing.frames = std::llround(frames);
  return timing;
}

/// Whether the packets are the frames, and their first and last times span the video.
bool packets_give_the_rate(const Section& video) {
  // Interlaced video may have a packet for each field.
  if (const std::string order = video.text("field_order"); !order.empty() && order != "progressive") return false;
  const std::string format = video.text("format.format_name");
  // MPEG streams are taken at their word, because their clock may start over.
  return format.starts_with("mov,") || format == "matroska,webm" || format == "avi" || format == "flv" ||
         format == "asf";
}

/// Measures the frame count and rate from the packets, without decoding them, and sees whether they keep to that rate.
void measure_timing(const std::filesystem::path& path, const Section& video, Timing& timing) {
  constexpr double kRounding = 0.0015;  // Matroska and FLV count in milliseconds.
  int64_t count = 0;
  double first = std::numeric_limits<double>::infinity(), last = -first;
  std::optional<double> anchor;
  // AVI stamps only some packets with the time that they are shown.
  const char* key = "pts_time";
  ffmpeg::probe(path, "V:0", "packet=pts_time,dts_time,flags", [&](const Section& packet) {
    // A clip that was trimmed keeps packets from before the cut, which are decoded and then discarded.
    if (packet.name != "packet" || packet.text("flags").find('D') != std::string::npos) return;
    if (count++ == 0 && !packet.number(key)) key = "dts_time";
    const std::optional<double> time = packet.number(key) ? packet.number(key) : packet.number("dts_time");
    if (!time) return;
    first = std::min(first, *time);
    last = std::max(last, *time);
    if (!anchor) anchor = time;
    if (std::abs(std::remainder(*time - *anchor, 1 / timing.per_second)) > kRounding) timing.is_steady = false;
  });
  const double spare_steps = (last - first) * timing.per_second - static_cast<double>(count - 1);
  if (anchor && spare_steps < -0.5) timing.is_steady = false;
  if (!packets_give_the_rate(video)) return;
  if (count > 0) timing.frames = count;
  if (last - first < 0.001 || std::abs(spare_steps) <= 1) return;
  const int64_t above = (count - 1) * 1000, below = std::llround((last - first) * 1000);
  timing.rate = concat(above / std::gcd(above, below), "/", below / std::gcd(above, below));
  timing.is_steady = false;
}

/// What comes before a frame's pixels.
struct FrameHeader {
  bool has_begun = false;
  double seconds = 0;
  std::optional<std::pair<int64_t, int64_t>> size{};  ///< empty unless the header is whole
};

/// Reads any comments, then framecrc's line "stream, dts, pts, ...", and a PPM's lines "P6", "width height" and "255".
FrameHeader read_frame_header(Process& process) {
  constexpr size_t kLongest = 1024;
  std::string text;
  for (char c = 0; text.size() < kLongest && !text.ends_with("\n255\n") && process.read({&c, 1}) == 1;) text += c;
  FrameHeader header;
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    header.has_begun = true;
    if (const std::vector<std::string_view> numbers = split(line, ','); numbers.size() > 2) {
      header.seconds = ffmpeg::parse_number(numbers[2]).value_or(0) / 1e6;
    } else if (std::pair<int64_t, int64_t> size; std::istringstream(std::string(line)) >> size.first >> size.second) {
      if (text.ends_with("\n255\n")) header.size = size;
    }
  }
  return header;
}

}  // namespace

VideoReader::VideoReader(const std::filesystem::path& path) : path_(path) {
  const Section video = ffmpeg::describe_video(path);
  if (video.name.empty()) throw UserError(path.string() + ": there is no video in this file. Name one that has some.");
  Timing timing = stated_timing(video);
  measure_timing(path, video, timing);
  frame_rate_ = timing.rate;
  frames_ = timing.frames;
  original_.times = timing.is_steady ? OriginalVideo::Times::kSteady : OriginalVideo::Times::kVariable;
  original_.start = video.number(ffmpeg::has_broadcast_clock(video) ? "start_time" : "format.start_time").value_or(0);

  ffmpeg::Arguments arguments = decoder_options(video);
  ffmpeg::append(arguments, ffmpeg::input(path));
  ffmpeg::append(arguments, ffmpeg::keeping_times(video, "1/1000000"));
  // A PPM carries its size, so ffmpeg alone decides how a frame is rotated and stretched. Before each, tee has framecrc
  // write a line with its time.
  ffmpeg::append(arguments,
                 {"-nostdin", "-map", "0:V:0", "-vf", filters_for(path, video), "-c:v", "ppm", "-threads", "1", "-f",
                  "tee", "[f=framecrc:flush_packets=1]pipe:1|[f=image2pipe:flush_packets=1]pipe:1"});
  ffmpeg_ = ffmpeg::start("ffmpeg", path, arguments, Process::Pipe::kFromOutput);
}

VideoReader::~VideoReader() = default;

std::optional<Picture> VideoReader::next() {
  if (!ffmpeg_) return std::nullopt;
  const FrameHeader header = read_frame_header(*ffmpeg_);
  if (header.size) {
    try {
      Picture frame = blank_picture(header.size->first, header.size->second, 3, 8);
      const std::span buffer(reinterpret_cast<char*>(frame.samples.data()), frame.samples.size());
      if (ffmpeg_->read(buffer) == buffer.size()) {
        if (!first_time_) {
          first_time_ = header.seconds;
          original_.start += header.seconds;
        }
        time_ = header.seconds - *first_time_;
        return frame;
      }
    } catch (const CodecError& error) {
      ffmpeg_.reset();
      throw UserError(concat(path_.string(), ": ", error.what()));
    }
  }
  finish(/*inside_frame=*/header.has_begun);
  return std::nullopt;
}

void VideoReader::finish(bool inside_frame) {
  const Process::Outcome outcome = ffmpeg_->wait();
  ffmpeg_.reset();
  if (!outcome.failure.empty() || inside_frame || !first_time_) {
    const std::string cause = !outcome.failure.empty() ? outcome.failure
                              : inside_frame           ? "stopped in the middle of a frame"
                                                       : "found no frame";
    throw UserError(ffmpeg::message(path_, "ffmpeg " + cause, "Check that the video plays to its end.", outcome));
  }
  was_damaged_ = ffmpeg::has_complaints(outcome);
  if (was_damaged_) {
    log::warning(ffmpeg::message(path_, "ffmpeg found damage", "Frames may be spoilt or missing.", outcome));
  }
}

}  // namespace gan::media
