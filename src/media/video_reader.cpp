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

namespace gan::media {
namespace {

using ffmpeg::Section;

struct Timing {
  std::string rate = "25/1";
  double per_second = 25;
  std::optional<int64_t> frames;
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

bool needs_measuring(const Section& video) {
  // Interlaced video may have a packet for each field.
  if (const std::string order = video.text("field_order"); !order.empty() && order != "progressive") return false;
  const std::string format = video.text("format.format_name");
  // MPEG streams are taken at their word, because their clock may start over.
  return format.starts_with("mov,") || format == "matroska,webm" || format == "avi" || format == "flv" ||
         format == "asf";
}

/// Measures the frame count and rate from the packets, without decoding them. A stated rate need not be the average,
/// and then the sound drifts.
void measure_timing(const std::filesystem::path& path, Timing& timing) {
  int64_t count = 0;
  double first = std::numeric_limits<double>::infinity(), last = -first;
  // AVI stamps only some packets with the time that they are shown.
  const char* key = "pts_time";
  ffmpeg::probe(path, "V:0", "packet=pts_time,dts_time", [&](const Section& packet) {
    if (packet.name != "packet") return;
    if (count++ == 0 && !packet.number(key)) key = "dts_time";
    if (const auto time = packet.number(key) ? packet.number(key) : packet.number("dts_time")) {
      first = std::min(first, *time);
      last = std::max(last, *time);
    }
  });
  if (count > 0) timing.frames = count;
  const auto steps = static_cast<double>(count - 1);
  if (last - first < 0.001 || std::abs((last - first) * timing.per_second - steps) <= 1) return;
  const int64_t above = (count - 1) * 1000, below = std::llround((last - first) * 1000);
  timing.rate = concat(above / std::gcd(above, below), "/", below / std::gcd(above, below));
}

/// The ffmpeg filter that converts frames to RGB, and makes their pixels square by stretching one side.
std::string conversion(const Section& video) {
  // Where no matrix is named, ffmpeg assumes the one for standard definition at any size. Players go by the size.
  const bool is_untagged_hd = video.text("color_space").empty() &&
                              (video.number("width").value_or(0) >= 1280 || video.number("height").value_or(0) > 576);
  return concat("scale=w='round(iw*max(sar,1))':h='round(ih/min(sar,1))':flags=bicubic+accurate_rnd+full_chroma_int",
                is_untagged_hd ? ":in_color_matrix=bt709" : "", ",format=rgb24");
}

/// The name of ffmpeg's frame timing option: -vsync became -fps_mode in ffmpeg 5.1.
const char* timing_option(const Section& video) {
  std::string version = video.text("program_version.version");
  if (version.starts_with('n')) version.erase(0, 1);
  return version.starts_with("4.") || version.starts_with("5.0") ? "-vsync" : "-fps_mode";
}

/// A PPM's header is three lines: "P6", the width and the height, and "255".
std::string read_header(Process& process) {
  std::string header;
  for (char c = 0; header.size() < 64 && !header.ends_with("\n255\n") && process.read({&c, 1}) == 1;) header += c;
  return header;
}

}  // namespace

VideoReader::VideoReader(const std::filesystem::path& path) : path_(path) {
  const Section video = ffmpeg::describe_video(path);
  if (video.name.empty()) throw UserError(path.string() + ": there is no video in this file. Name one that has some.");
  Timing timing = stated_timing(video);
  if (needs_measuring(video)) measure_timing(path, timing);
  frame_rate_ = timing.rate;
  frames_ = timing.frames;
  if (const std::string transfer = video.text("color_transfer");
      transfer == "smpte2084" || transfer == "arib-std-b67") {
    log::warning(path.string() + ": this video is HDR, and will come out pale. Convert it to SDR first.");
  }

  // Any rate will do: it replaces the timestamps, of which ffmpeg complains if two are close.
  ffmpeg::Arguments arguments = {"-r", "25"};
  ffmpeg::append(arguments, ffmpeg::input(path));
  // A PPM carries its size, so ffmpeg alone decides how a frame is rotated and stretched.
  ffmpeg::append(arguments, {"-nostdin", "-map", "0:V:0", timing_option(video), "passthrough", "-vf", conversion(video),
                             "-c:v", "ppm", "-threads", "1", "-f", "image2pipe", "pipe:1"});
  ffmpeg_ = ffmpeg::start("ffmpeg", path, arguments, Process::Pipe::kFromOutput);
}

VideoReader::~VideoReader() = default;

std::optional<Picture> VideoReader::next() {
  if (!ffmpeg_) return std::nullopt;
  const std::string header = read_header(*ffmpeg_);
  std::string magic;
  int64_t width = 0, height = 0;
  if (std::istringstream(header) >> magic >> width >> height && header.ends_with("\n255\n")) {
    try {
      Picture frame = blank_picture(width, height, 3, 8);
      const std::span buffer(reinterpret_cast<char*>(frame.samples.data()), frame.samples.size());
      if (ffmpeg_->read(buffer) == buffer.size()) {
        gave_frame_ = true;
        return frame;
      }
    } catch (const CodecError& error) {
      ffmpeg_.reset();
      throw UserError(concat(path_.string(), ": ", error.what()));
    }
  }
  finish(/*inside_frame=*/!header.empty());
  return std::nullopt;
}

void VideoReader::finish(bool inside_frame) {
  const Process::Outcome outcome = ffmpeg_->wait();
  ffmpeg_.reset();
  if (!outcome.failure.empty() || inside_frame || !gave_frame_) {
    const std::string cause = !outcome.failure.empty() ? outcome.failure
                              : inside_frame           ? "stopped in the middle of a frame"
                                                       : "found no frame";
    throw UserError(ffmpeg::message(path_, "ffmpeg " + cause, "Check that the video plays to its end.", outcome));
  }
  if (!outcome.last_words.empty()) {
    log::warning(ffmpeg::message(path_, "ffmpeg found damage", "Frames may be spoilt or missing.", outcome));
  }
}

}  // namespace gan::media
