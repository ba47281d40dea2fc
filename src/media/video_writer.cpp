#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "media/codecs/samples.h"
#include "media/embedded_provenance.h"
#include "media/timed_frames.h"
#include "media/video_encodings.h"
#include "media/video_source.h"

namespace gan::media {
namespace {

using ffmpeg::append;
using ffmpeg::Arguments;

int even(int side) { return side + side % 2; }

bool drops_alpha(int channels, const Encoding& encoding) { return channels % 2 == 0 && !encoding.holds_alpha; }

int side_for(const Encoding& encoding, int pixels) { return encoding.needs_even_sides ? even(pixels) : pixels; }

std::optional<Planes> planes_for(const VideoWriter::Settings& settings, const Encoding& encoding) {
  const bool is_420 = encoding.yuv == "yuv420p";
  if (!settings.offers_planes || (!is_420 && encoding.yuv != "yuv422p10le")) return std::nullopt;
  return Planes{side_for(encoding, settings.width), side_for(encoding, settings.height), is_420, is_420 ? 8 : 10,
                false};
}

int channels_sent(const VideoWriter::Settings& settings, const Encoding& encoding) {
  return settings.channels - (drops_alpha(settings.channels, encoding) ? 1 : 0);
}

/// The steps a second of the clock that frames are timed by, as a fraction. The fine one holds all the usual rates.
std::string clock_rate(const VideoWriter::Settings& settings) {
  return settings.original->times == OriginalVideo::Times::kSteady ? settings.frame_rate : "60000/1";
}

std::unique_ptr<TimedFrames> timed_frames_for(const VideoWriter::Settings& settings, const Encoding& encoding) {
  if (!settings.original || settings.original->times == OriginalVideo::Times::kIgnored) return nullptr;
  const int width = side_for(encoding, settings.width), height = side_for(encoding, settings.height);
  const int channels = channels_sent(settings, encoding);
  if (static_cast<size_t>(width) * height * channels <= TimedFrames::kLargestFrame) {
    return std::make_unique<TimedFrames>(width, height, channels, ffmpeg::parse_number(settings.frame_rate).value(),
                                         ffmpeg::parse_number(clock_rate(settings)).value());
  }
  if (settings.original->times == OriginalVideo::Times::kVariable) {
    log::warning(concat(settings.audio_source.string(), ": frames of ", width, "x", height,
                        " are too large to keep their own times, and may drift from the sound. Enlarge them less."));
  }
  return nullptr;
}

Arguments bare_input_options(const VideoWriter::Settings& settings, const Encoding& encoding, bool planar) {
  constexpr const char* kPixelFormats[] = {"gray", "ya8", "rgb24", "rgba"};
  const std::string pixels = planar ? encoding.yuv : kPixelFormats[channels_sent(settings, encoding) - 1];
  const std::string size = concat(side_for(encoding, settings.width), "x", side_for(encoding, settings.height));
  return {"-f", "rawvideo", "-pixel_format", pixels, "-framerate", settings.frame_rate, "-video_size", size};
}

/// ffmpeg's arguments for writing the video, except for the name of the output.
Arguments arguments_for(const VideoWriter::Settings& settings, const Encoding& encoding, bool planar, bool timed) {
  Arguments arguments = timed ? Arguments{"-f", "matroska"} : bare_input_options(settings, encoding, planar);
  append(arguments, {"-y", "-protocol_whitelist", "pipe", "-i", "pipe:0"});
  if (!settings.audio_source.empty()) {
    const ffmpeg::Section source = ffmpeg::describe_video(settings.audio_source);
    append(arguments, source_arguments(settings, source));
    if (timed) append(arguments, ffmpeg::keeping_times(source, concat("1/(", clock_rate(settings), ")")));
    // With frames out of order and unevenly spaced, ffmpeg would state a length that ends before the last ones.
    if (timed && settings.original->times == OriginalVideo::Times::kVariable) append(arguments, {"-bf", "0"});
  }
  append(arguments, {"-strict", "experimental"});  // For FLAC before ffmpeg 6, and MP3 at low rates.
  append(arguments, encoding.options);
  return arguments;
}

std::string_view bytes_of(const PictureView& frame) {
  return {reinterpret_cast<const char*>(frame.pixels), frame.size()};
}

std::string with_even_sides(const PictureView& frame) {
  std::string bytes;
  bytes.reserve(static_cast<size_t>(frame.channels) * even(frame.width) * even(frame.height));
  for (int y = 0; y < even(frame.height); ++y) {
    const std::string_view row =
        bytes_of(frame).substr(std::min(y, frame.height - 1) * frame.row_bytes(), frame.row_bytes());
    bytes += row;
    if (frame.width % 2 != 0) bytes += row.substr(row.size() - frame.channels);
  }
  return bytes;
}

}  // namespace

VideoWriter::VideoWriter(const std::filesystem::path& path, const Settings& settings)
    : path_(path),
      format_(settings.format),
      width_(settings.width),
      height_(settings.height),
      channels_(settings.channels),
      encoding_(std::make_unique<Encoding>(
          encoding_of(path, settings.format, settings.codec, channels_ % 2 == 0, /*seekable=*/!is_stream(path)))),
      planes_(planes_for(settings, *encoding_)) {
  if (width_ < 1 || height_ < 1 || channels_ < 1 || channels_ > 4) {
    throw std::invalid_argument(concat("cannot make a video of ", width_, "x", height_, "x", channels_));
  }
  if (std::max(width_, height_) > encoding_->longest_side) {
    throw UserError(concat(path.string(), ": the frames are ", width_, "x", height_, ", but ", encoding_->title,
                           " holds at most ", encoding_->longest_side, " pixels a side. Make them smaller."));
  }
  if (drops_alpha(channels_, *encoding_)) {
    log::info(concat(encoding_->title, " holds no alpha, so the frames are put over white. A .webm keeps it."));
  }
  if (encoding_->needs_even_sides && (width_ % 2 != 0 || height_ % 2 != 0)) {
    log::info(
        concat(encoding_->title, " needs even sides, so the frames grow to ", even(width_), "x", even(height_), "."));
  }
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw UserError(path.string() + ": this is a folder. Choose another name for the video.");
  }

  if (!planes_) timed_ = timed_frames_for(settings, *encoding_);
  Arguments arguments = arguments_for(settings, *encoding_, planes_.has_value(), timed_ != nullptr);
  if (!is_stream(path)) partial_ = std::make_unique<PartialFile>(path);
  arguments.push_back(ffmpeg::url(partial_ ? partial_->hidden_path() : path));
  ffmpeg_ = ffmpeg::start("ffmpeg", path, arguments, Process::Pipe::kToInput);
}

VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const PictureView& frame, double seconds) {
  if (frame.width != width_ || frame.height != height_ || frame.channels != channels_) {
    throw std::invalid_argument(concat("a frame must be ", width_, "x", height_, "x", channels_));
  }
  std::optional<Picture> opaque;
  if (drops_alpha(channels_, *encoding_))
    opaque = to_eight_bits(frame.copy(), /*keep_alpha=*/false, /*keep_gray=*/true);
  const PictureView sent = opaque ? view_of(*opaque) : frame;
  const bool grows = encoding_->needs_even_sides && (width_ % 2 != 0 || height_ % 2 != 0);
  if (timed_) send(timed_->header(seconds));
  grows ? send(with_even_sides(sent)) : send(bytes_of(sent));
}

void VideoWriter::send(std::string_view bytes) {
  if (!ffmpeg_) throw std::logic_error("the video has ended");
  if (!ffmpeg_->write(bytes)) {
    const Process::Outcome outcome = std::exchange(ffmpeg_, nullptr)->wait();
    fail(outcome.failure, outcome.last_words);
  }
  has_frame_ = true;
}

void VideoWriter::fail(const std::string& failure, const std::string& last_words) const {
  const auto says = [&](const char* words) { return last_words.find(words) != std::string::npos; };
  const bool is_full = says("No space left") || says("quota exceeded") || says("File too large");
  throw UserError(ffmpeg::message(
      path_, "ffmpeg " + (failure.empty() ? "stopped early" : failure),
      is_full ? "Free some space, or write to another disk." : "Another --codec or another version of ffmpeg may work.",
      {failure, last_words}));
}

void VideoWriter::finish(std::string_view provenance) {
  if (!ffmpeg_) throw std::logic_error("the video has ended");
  if (!has_frame_) throw std::logic_error("a video needs a frame");
  // Some versions of ffmpeg exit with 0 when the disk fills as it completes the file.
  const Process::Outcome outcome = std::exchange(ffmpeg_, nullptr)->wait();
  if (!outcome.failure.empty() || outcome.last_words.find("Error writing trailer") != std::string::npos ||
      outcome.last_words.find("Error closing file") != std::string::npos) {
    fail(outcome.failure, outcome.last_words);
  }
  if (partial_ && !provenance.empty()) embed_provenance(*partial_, format_, provenance);
  if (partial_) partial_->publish();
  if (ffmpeg::has_complaints(outcome)) {
    log::warning(ffmpeg::message(path_, "ffmpeg complained", "Check the video and its sound.", outcome));
  }
}

}  // namespace gan::media
