#include "media/sound.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "media/video_encodings.h"

namespace gan::media {
namespace {

using ffmpeg::append;
using ffmpeg::Arguments;

Arguments track_options(const std::filesystem::path& source, VideoFormat format) {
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
    const char* const encoder = holds_sound(format, codec) ? "copy" : format == VideoFormat::kWebm ? "libopus" : "aac";
    append(tracks, {"-map", concat("1:", index), concat("-c:a:", count++), encoder});
  }
  if (!tracks.empty()) append(tracks, {"-b:a", "256k"});
  return tracks;
}

}  // namespace

double seconds_of_sound(const std::filesystem::path& path) {
  bool has_sound = false;
  std::optional<double> seconds;  // The track's length comes first, and then the file's.
  ffmpeg::probe(path, "a:0", "stream=channels,duration:format=duration", [&](const ffmpeg::Section& section) {
    has_sound = has_sound || section.number("channels").value_or(0) > 0;
    if (!seconds) seconds = section.number("duration");
  });
  if (has_sound && seconds.value_or(0) > 0) return *seconds;
  throw UserError(concat(path.string(), has_sound ? ": its sound has no known length" : ": it has no sound",
                         ". Give --audio a file such as a .wav or an .mp3."));
}

Arguments sound_arguments(const std::filesystem::path& source, VideoFormat format, std::optional<double> seconds) {
  const Arguments tracks = track_options(source, format);
  if (tracks.empty()) return {};
  // Our first frame is at zero, which the source's need not be.
  const ffmpeg::Section video = ffmpeg::describe_video(source);
  const double start = video.number("format.start_time").value_or(0);
  // Given no offset at all, ffmpeg moves an MPEG stream's sound to zero too.
  const double offset = std::min(start - video.number("start_time").value_or(start), -1e-6);
  Arguments arguments = {"-itsoffset", fixed(offset, 6)};
  if (seconds) append(arguments, {"-t", fixed(*seconds, 6)});
  append(arguments, ffmpeg::input(source));
  append(arguments, {"-map", "0:v"});
  append(arguments, tracks);
  return arguments;
}

}  // namespace gan::media
