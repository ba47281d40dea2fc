#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "media/codecs/samples.h"
#include "media/note.h"
#include "media/sound.h"
#include "media/video_encodings.h"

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

/// ffmpeg's arguments for writing the video, except for the name of the output.
Arguments arguments_for(const VideoWriter::Settings& settings, const Encoding& encoding, bool planar) {
  constexpr const char* kPixelFormats[] = {"gray", "ya8", "rgb24", "rgba"};
  const int channels = settings.channels - (drops_alpha(settings.channels, encoding) ? 1 : 0);
  Arguments arguments = {"-y", "-f", "rawvideo", "-pixel_format", planar ? encoding.yuv : kPixelFormats[channels - 1]};
  append(arguments, {"-framerate", settings.frame_rate});
  append(arguments,
         {"-video_size", concat(side_for(encoding, settings.width), "x", side_for(encoding, settings.height))});
  append(arguments, {"-protocol_whitelist", "pipe", "-i", "pipe:0"});
  if (!settings.audio_source.empty()) {
    append(arguments, sound_arguments(settings.audio_source, settings.format, settings.seconds));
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

  Arguments arguments = arguments_for(settings, *encoding_, planes_.has_value());
  if (!is_stream(path)) partial_ = std::make_unique<PartialFile>(path);
  arguments.push_back(ffmpeg::url(partial_ ? partial_->hidden_path() : path));
  ffmpeg_ = ffmpeg::start("ffmpeg", path, arguments, Process::Pipe::kToInput);
}

VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const PictureView& frame) {
  if (frame.width != width_ || frame.height != height_ || frame.channels != channels_) {
    throw std::invalid_argument(concat("a frame must be ", width_, "x", height_, "x", channels_));
  }
  std::optional<Picture> opaque;
  if (drops_alpha(channels_, *encoding_))
    opaque = to_eight_bits(frame.copy(), /*keep_alpha=*/false, /*keep_gray=*/true);
  const PictureView sent = opaque ? view_of(*opaque) : frame;
  const bool grows = encoding_->needs_even_sides && (width_ % 2 != 0 || height_ % 2 != 0);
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
  throw UserError(ffmpeg::message(path_, "ffmpeg " + (failure.empty() ? "stopped early" : failure),
                                  concat("Check the free space, and that ffmpeg has ", encoding_->encoder, "."),
                                  {failure, last_words}));
}

void VideoWriter::finish(std::string_view note) {
  if (!ffmpeg_) throw std::logic_error("the video has ended");
  if (!has_frame_) throw std::logic_error("a video needs a frame");
  // Some versions of ffmpeg exit with 0 when the disk fills as it completes the file.
  const Process::Outcome outcome = std::exchange(ffmpeg_, nullptr)->wait();
  if (!outcome.failure.empty() || outcome.last_words.find("Error writing trailer") != std::string::npos ||
      outcome.last_words.find("Error closing file") != std::string::npos) {
    fail(outcome.failure, outcome.last_words);
  }
  if (partial_ && !note.empty()) add_note(*partial_, format_, note);
  if (partial_) partial_->publish();
  if (!outcome.last_words.empty()) {
    log::warning(ffmpeg::message(path_, "ffmpeg complained", "Check the video and its sound.", outcome));
  }
}

}  // namespace gan::media
