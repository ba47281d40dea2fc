#include <algorithm>
#include <random>
#include <stdexcept>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "media/ffmpeg.h"
#include "media/video.h"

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

/// All but the name of the output.
Arguments encoding(const VideoWriter::Settings& settings) {
  const Arguments tracks = settings.audio_source.empty() ? Arguments() : track_options(settings.audio_source);
  Arguments arguments = {"-y", "-f", "rawvideo", "-pixel_format", "rgb24", "-framerate", settings.frame_rate};
  append(arguments, {"-video_size", concat(even(settings.width), "x", even(settings.height))});
  append(arguments, {"-protocol_whitelist", "pipe", "-i", "pipe:0"});
  if (!tracks.empty()) append(arguments, audio_input(settings.audio_source));

  append(arguments, {"-map", "0:v", "-c:v", "libx264", "-crf", "18", "-vf"});
  // Older versions of ffmpeg take the colour tags from the options, and newer ones from the filter.
  arguments.emplace_back(
      "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,format=yuv420p,setsar=1,"
      "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709");
  append(arguments, {"-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"});
  append(arguments, tracks);
  append(arguments, {"-strict", "experimental"});  // For FLAC before ffmpeg 6, and MP3 at low rates.
  append(arguments, {"-movflags", "+faststart", "-f", "mp4"});
  return arguments;
}

std::string with_even_sides(const Picture& frame) {
  std::string bytes;
  bytes.reserve(frame.pixel_bytes() * even(frame.width) * even(frame.height));
  for (int y = 0; y < even(frame.height); ++y) {
    const std::string_view row(reinterpret_cast<const char*>(frame.row(std::min(y, frame.height - 1))),
                               frame.row_bytes());
    bytes += row;
    if (frame.width % 2 != 0) bytes += row.substr(row.size() - frame.pixel_bytes());
  }
  return bytes;
}

[[noreturn]] void fail(const std::filesystem::path& path, const Process::Outcome& outcome) {
  throw UserError(ffmpeg::message(path, "ffmpeg " + (outcome.failure.empty() ? "stopped early" : outcome.failure),
                                  "Check the free space, and that ffmpeg has libx264.", outcome));
}

}  // namespace

/// A hidden file beside the final one, which goes with this object unless it has been renamed.
struct VideoWriter::PartialFile {
  explicit PartialFile(const std::filesystem::path& final_path) {
    std::random_device random;
    path = final_path.parent_path() / concat(".gan-generate-", random(), "-", random(), ".part");
    try {
      write_file(path, "");
    } catch (const UserError& error) {
      throw UserError(final_path.string() + std::string(error.what()).substr(path.string().size()));
    }
  }
  ~PartialFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }

  std::filesystem::path path;
};

VideoWriter::VideoWriter(const std::filesystem::path& path, const Settings& settings)
    : path_(path), width_(settings.width), height_(settings.height) {
  constexpr int kLongestSide = 16384;  // x264's
  if (width_ < 1 || height_ < 1) throw std::invalid_argument(concat("cannot make a video of ", width_, "x", height_));
  if (std::max(width_, height_) > kLongestSide) {
    throw UserError(concat(path.string(), ": the frames are ", width_, "x", height_, ", but H.264 holds at most ",
                           kLongestSide, " pixels a side. Enlarge them less."));
  }
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw UserError(path.string() + ": this is a folder. Choose another name for the video.");
  }

  Arguments arguments = encoding(settings);
  partial_ = std::make_unique<PartialFile>(path);
  arguments.push_back(ffmpeg::url(partial_->path));
  ffmpeg_ = ffmpeg::start("ffmpeg", path, arguments, Process::Pipe::kToInput);
}

VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const Picture& frame) {
  if (!ffmpeg_) throw std::logic_error("the video has ended");
  if (frame.width != width_ || frame.height != height_ || frame.channels != 3 || frame.depth != 8 ||
      frame.samples.size() != frame.row_bytes() * frame.height) {
    throw std::invalid_argument(concat("a frame must be 8-bit RGB of ", width_, "x", height_));
  }
  const bool taken = width_ % 2 == 0 && height_ % 2 == 0
                         ? ffmpeg_->write({reinterpret_cast<const char*>(frame.samples.data()), frame.samples.size()})
                         : ffmpeg_->write(with_even_sides(frame));
  if (!taken) fail(path_, std::exchange(ffmpeg_, nullptr)->wait());
  has_frame_ = true;
}

void VideoWriter::finish() {
  if (!ffmpeg_) throw std::logic_error("the video has ended");
  if (!has_frame_) throw std::logic_error("a video needs a frame");
  // Some versions of ffmpeg exit with 0 when the disk fills as it completes the file.
  const Process::Outcome outcome = std::exchange(ffmpeg_, nullptr)->wait();
  if (!outcome.failure.empty() || outcome.last_words.find("Error writing trailer") != std::string::npos ||
      outcome.last_words.find("Error closing file") != std::string::npos) {
    fail(path_, outcome);
  }
  std::error_code error;
  std::filesystem::rename(partial_->path, path_, error);
  if (error) throw UserError(concat(path_.string(), ": cannot write it: ", error.message(), ". Check the path."));
  if (!outcome.last_words.empty()) {
    log::warning(ffmpeg::message(path_, "ffmpeg complained", "Check the video's sound.", outcome));
  }
}

}  // namespace gan::media
