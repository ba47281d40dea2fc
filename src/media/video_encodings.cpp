#include "media/video_encodings.h"

#include "base/text.h"

namespace gan::media {
namespace {

using ffmpeg::append;
using ffmpeg::Arguments;

/// Older versions of ffmpeg take the colour tags from the options, and newer ones from the filter.
Arguments as_bt709(std::string_view pixel_format) {
  return {"-vf",
          concat("scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,format=",
                 pixel_format, ",setsar=1,setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709"),
          "-colorspace",
          "bt709",
          "-color_primaries",
          "bt709",
          "-color_trc",
          "bt709",
          "-color_range",
          "tv"};
}

Encoding h264(const Arguments& container) {
  Arguments options = {"-c:v", "libx264", "-crf", "18"};
  append(options, as_bt709("yuv420p"));
  append(options, container);
  return {"H.264", "libx264", 16384, true, false, options};
}

Encoding vp9(bool has_alpha) {
  Arguments options = {"-c:v", "libvpx-vp9", "-crf", "20", "-b:v", "0", "-row-mt", "1", "-cpu-used", "5"};
  append(options, as_bt709(has_alpha ? "yuva420p" : "yuv420p"));
  append(options, {"-fflags", "+bitexact", "-f", "webm"});
  return {"VP9", "libvpx", 16384, false, true, options};
}

/// Each frame gets its own palette. One for the whole video would keep every frame in memory until the end.
Encoding gif() {
  const Arguments options = {
      "-vf",       "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4",
      "-gifflags", "0",
      "-loop",     "0",
      "-f",        "gif"};
  return {"GIF", "the GIF encoder", 65535, false, true, options};
}

}  // namespace

std::optional<VideoFormat> video_format_by_name(const std::filesystem::path& path) {
  using enum VideoFormat;
  const std::map<std::string, VideoFormat> formats = {
      {".mp4", kMp4}, {".mov", kMov}, {".mkv", kMatroska}, {".webm", kWebm}, {".gif", kGif}};
  const auto found = formats.find(lowercase(path.extension()));
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

Encoding encoding_of(VideoFormat format, bool has_alpha, bool seekable) {
  if (format == VideoFormat::kGif) return gif();
  if (format == VideoFormat::kWebm) return vp9(has_alpha);
  if (format == VideoFormat::kMatroska) return h264({"-fflags", "+bitexact", "-f", "matroska"});
  // An index can be moved to the front only in a file. A pipe gets fragments, each with its own index.
  return h264({"-movflags", seekable ? "+faststart" : "+frag_keyframe+empty_moov", "-f",
               format == VideoFormat::kMov ? "mov" : "mp4"});
}

}  // namespace gan::media
