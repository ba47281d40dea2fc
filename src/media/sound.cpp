#include "media/sound.h"

#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "media/ffmpeg.h"

namespace gan::media {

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

}  // namespace gan::media
