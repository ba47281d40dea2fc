#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "media/codecs/samples.h"
#include "media/note.h"
#include "media/video_encodings.h"

namespace gan::media {
namespace {

using ffmpeg::append;
using ffmpeg::Arguments;

int even(int side) { return side + side % 2; }

/// Options that take the sound tracks of `source`, as the second input.
Arguments track_options(const std::filesystem::path& source) {
  constexpr std::string_view kFitInMp4[] = {"aac", "ac3", "alac", "eac3", "flac", "mp2", "mp3", "opus"};
  std::map<int, std::string> codecs;  // A transport stream lists each track twice.
  ffmpeg::probe(source, "a", "stream=index,codec_name,channels", [&](const ffmpeg::Section& track) {
    const auto index = track.number("index");
    if (index && track.number("channels").value_or(0) > 0) codecs[static_cast<int>(*index)] = track.text("codec_name");
  });
  Arguments tracks;
  int count = 0;
  for (const auto& [index, codec] : codecs) {
    if (codec.empty()) {
      log::warning(concat(source.string(), ": ffmpeg does not know the sound in stream ", index, ". It is left out."));
      continue;
    }
    const bool fits = std::ranges::count(kFitInMp4, codec) > 0;
    append(tracks, {"-map", concat("1:", index), concat("-c:a:", count++), fits ? "copy" : "aac"});
  }
  return tracks;
}

Arguments audio_input(const std::filesystem::path& source) {
  // Our first frame is at zero, which the source's need not be.
  const ffmpeg::Section video = ffmpeg::describe_video(source);
  const double start = video.number("format.start_time").value_or(0);
  // Given no offset at all, ffmpeg moves an MPEG stream's sound to zero too.
  const double offset = std::min(start - video.number("start_time").value_or(start), -1e-6);
  Arguments arguments = {"-itsoffset", fixed(offset, 6)};
  append(arguments, ffmpeg::input(source));
  return arguments;
}

bool drops_alpha(int channels, const Encoding& encoding) { return channels % 2 == 0 && !encoding.holds_alpha; }

/// ffmpeg's arguments for writing the video, except for the name of the output.
Arguments arguments_for(const VideoWriter::Settings& settings, const Encoding& encoding) {
  constexpr const char* kPixelFormats[] = {"gray", "ya8", "rgb24", "rgba"};
  const int channels = settings.channels - (drops_alpha(settings.channels, encoding) ? 1 : 0);
  const auto side = [&](int pixels) { return encoding.needs_even_sides ? even(pixels) : pixels; };
  const Arguments tracks = settings.audio_source.empty() ? Arguments() : track_options(settings.audio_source);
  Arguments arguments = {"-y", "-f", "rawvideo", "-pixel_format", kPixelFormats[channels - 1]};
  append(arguments, {"-framerate", settings.frame_rate});
  append(arguments, {"-video_size", concat(side(settings.width), "x", side(settings.height))});
  append(arguments, {"-protocol_whitelist", "pipe", "-i", "pipe:0"});
  if (!tracks.empty()) append(arguments, audio_input(settings.audio_source));
  append(arguments, {"-map", "0:v"});
  append(arguments, tracks);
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

void require_ffmpeg(const std::filesystem::path& video) { ffmpeg::locate("ffmpeg", video); }

VideoWriter::VideoWriter(const std::filesystem::path& path, const Settings& settings)
    : path_(path),
      format_(settings.format),
      width_(settings.width),
      height_(settings.height),
      channels_(settings.channels),
      encoding_(
          std::make_unique<Encoding>(encoding_of(settings.format, channels_ % 2 == 0, /*seekable=*/!is_stream(path)))) {
  if (width_ < 1 || height_ < 1 || channels_ < 1 || channels_ > 4) {
    throw std::invalid_argument(concat("cannot make a video of ", width_, "x", height_, "x", channels_));
  }
  if (std::max(width_, height_) > encoding_->longest_side) {
    throw UserError(concat(path.string(), ": the frames are ", width_, "x", height_, ", but ", encoding_->codec,
                           " holds at most ", encoding_->longest_side, " pixels a side. Make them smaller."));
  }
  if (drops_alpha(channels_, *encoding_)) {
    log::info(concat(encoding_->codec, " holds no alpha, so the frames are put over white. A .webm keeps it."));
  }
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw UserError(path.string() + ": this is a folder. Choose another name for the video.");
  }

  Arguments arguments = arguments_for(settings, *encoding_);
  if (!is_stream(path)) partial_ = std::make_unique<PartialFile>(path);
  arguments.push_back(ffmpeg::url(partial_ ? partial_->hidden_path() : path));
  ffmpeg_ = ffmpeg::start("ffmpeg", path, arguments, Process::Pipe::kToInput);
}

VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const PictureView& frame) {
  if (!ffmpeg_) throw std::logic_error("the video has ended");
  if (frame.width != width_ || frame.height != height_ || frame.channels != channels_) {
    throw std::invalid_argument(concat("a frame must be ", width_, "x", height_, "x", channels_));
  }
  std::optional<Picture> opaque;
  if (drops_alpha(channels_, *encoding_))
    opaque = to_eight_bits(frame.copy(), /*keep_alpha=*/false, /*keep_gray=*/true);
  const PictureView sent = opaque ? view_of(*opaque) : frame;
  const bool grows = encoding_->needs_even_sides && (width_ % 2 != 0 || height_ % 2 != 0);
  if (!(grows ? ffmpeg_->write(with_even_sides(sent)) : ffmpeg_->write(bytes_of(sent)))) {
    const Process::Outcome outcome = std::exchange(ffmpeg_, nullptr)->wait();
    fail(outcome.failure, outcome.last_words);
  }
  has_frame_ = true;
}

void VideoWriter::fail(const std::string& failure, const std::string& last_words) const {
  throw UserError(ffmpeg::message(path_, "ffmpeg " + (failure.empty() ? "stopped early" : failure),
                                  concat("Check the free space, and that ffmpeg has ", encoding_->library, "."),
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
