#include "media/video_encodings.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace gan::media {
namespace {

using ffmpeg::append;
using ffmpeg::Arguments;

constexpr std::array<std::string_view, 5> kExtensions = {".mp4", ".mov", ".mkv", ".webm", ".gif"};

std::string_view extension_of(VideoFormat format) { return kExtensions.at(static_cast<size_t>(format)); }

Arguments words_of(std::string_view text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> words = split(text, ' ');
  return {words.begin(), words.end()};
}

struct CodecRow {
  std::string_view name, title, encoder;
  std::string_view extensions;           ///< of the files that can hold it, with the usual one first
  std::string_view yuv, yuv_with_alpha;  ///< its pixel formats; both empty for RGB, which keeps alpha
  std::string_view options;
  std::string_view crf_option = {};  ///< empty if it has no such setting
  std::optional<int> crf = {};
  bool has_presets = false;
};

constexpr std::string_view kH26x = ".mp4 .mov .mkv";

// A GIF's frames each get their own palette. One for the whole video would keep every frame in memory until the end.
constexpr auto kCodecs = std::to_array<CodecRow>({
    {"h264", "H.264", "libx264", kH26x, "yuv420p", "", "", "-crf", 18, true},
    {"hevc", "HEVC", "libx265", kH26x, "yuv420p", "", "-x265-params log-level=error", "-crf", 20, true},
    {"vp9", "VP9", "libvpx-vp9", ".webm .mkv .mp4", "yuv420p", "yuva420p", "-b:v 0 -row-mt 1 -cpu-used 5", "-crf", 20},
    {"prores", "ProRes", "prores_ks", ".mov .mkv", "yuv422p10le", "yuva444p10le", "-vendor apl0"},
    {"ffv1", "FFV1", "ffv1", ".mkv", "", "", "-level 3 -g 1"},
    {"h264_nvenc", "H.264", "h264_nvenc", kH26x, "yuv420p", "", "-b:v 0", "-cq", 18, true},
    {"hevc_nvenc", "HEVC", "hevc_nvenc", kH26x, "yuv420p", "", "-b:v 0", "-cq", 20, true},
    {"gif", "GIF", "gif", ".gif", "", "",
     "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4"},
});

std::string_view usual_codec(VideoFormat format) {
  return format == VideoFormat::kGif ? "gif" : format == VideoFormat::kWebm ? "vp9" : "h264";
}

/// A name that the table lacks is taken for one of ffmpeg's encoders. The row then points into `name`.
CodecRow row_of(std::string_view name) {
  for (const CodecRow& row : kCodecs) {
    if (row.name == name || row.encoder == name || (row.name == "hevc" && name == "h265")) return row;
  }
  return {name, name, name, ".mkv .mp4 .mov .webm", "yuv420p", "", "", "-crf", std::nullopt, true};
}

CodecRow row_of(const VideoCodec& codec, VideoFormat format) {
  return row_of(codec.name.empty() ? usual_codec(format) : codec.name);
}

/// Older versions of ffmpeg take the colour tags from the options, and newer ones from the filter. Frames that come as
/// YUV pass through the scaler untouched.
Arguments as_bt709(std::string_view pixel_format) {
  return words_of(concat("-vf scale=in_color_matrix=bt709:out_color_matrix=bt709:out_range=tv:",
                         "flags=bicubic+accurate_rnd+full_chroma_inp,format=", pixel_format,
                         ",setsar=1,setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709 ",
                         "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"));
}

Arguments container_options(VideoFormat format, bool seekable) {
  using enum VideoFormat;
  if (format == kGif) return words_of("-gifflags 0 -loop 0 -f gif");
  if (format == kWebm || format == kMatroska)
    return {"-fflags", "+bitexact", "-f", format == kWebm ? "webm" : "matroska"};
  // An index can be moved to the front only in a file. A pipe gets fragments, each with its own index.
  return {"-movflags", seekable ? "+faststart" : "+frag_keyframe+empty_moov", "-f", format == kMov ? "mov" : "mp4"};
}

}  // namespace

std::optional<VideoFormat> video_format_by_name(const std::filesystem::path& path) {
  const auto* const found = std::ranges::find(kExtensions, lowercase(path.extension()));
  if (found == kExtensions.end()) return std::nullopt;
  return static_cast<VideoFormat>(found - kExtensions.begin());
}

std::string VideoCodec::extension() const { return words_of(row_of(*this, VideoFormat::kMp4).extensions).front(); }

VideoCodec VideoCodec::without_defaults(VideoFormat format) const {
  const CodecRow row = row_of(*this, format);
  return {row.name == usual_codec(format) ? "" : std::string(row.name),
          row.crf_option.empty() || crf == row.crf ? std::nullopt : crf, row.has_presets ? preset : ""};
}

std::vector<std::pair<std::string, std::string>> named_codecs() {
  std::vector<std::pair<std::string, std::string>> names;
  for (const CodecRow& row : std::span(kCodecs).first(kCodecs.size() - 1)) names.emplace_back(row.name, row.encoder);
  return names;
}

Encoding encoding_of(const std::filesystem::path& video, VideoFormat format, const VideoCodec& codec, bool has_alpha,
                     bool seekable) {
  const CodecRow row = row_of(codec, format);
  const Arguments extensions = words_of(row.extensions);
  if (std::ranges::count(extensions, extension_of(format)) == 0) {
    throw UserError(concat(video.string(), ": a ", extension_of(format), " file cannot hold ", row.title,
                           ". End the name in ", join(extensions, " or "), ", or pass --codec ", usual_codec(format),
                           "."));
  }
  const bool is_rgb = row.yuv.empty(), is_prores = row.name == "prores";
  const bool keeps_alpha = is_rgb || (!row.yuv_with_alpha.empty() && format != VideoFormat::kMp4);
  const std::string yuv(has_alpha && keeps_alpha ? row.yuv_with_alpha : row.yuv);

  Arguments options = {"-c:v", std::string(row.encoder)};
  append(options, words_of(row.options));
  if (const std::optional<int> crf = codec.crf ? codec.crf : row.crf; crf && !row.crf_option.empty()) {
    append(options, {std::string(row.crf_option), concat(*crf)});
  }
  if (row.has_presets && !codec.preset.empty()) append(options, {"-preset", codec.preset});
  if (is_prores) append(options, {"-profile:v", has_alpha ? "4444" : "hq"});
  // Apple's players open HEVC only under this tag.
  if (row.title == "HEVC" && format != VideoFormat::kMatroska) append(options, {"-tag:v", "hvc1"});
  if (!is_rgb) append(options, as_bt709(yuv));
  append(options, container_options(format, seekable));
  return {std::string(row.title),
          std::string(row.encoder),
          format == VideoFormat::kGif ? 65535 : 16384,
          /*needs_even_sides=*/!is_rgb && row.name != "vp9",
          keeps_alpha,
          yuv,
          options};
}

bool holds_sound(VideoFormat format, const std::string& codec) {
  constexpr std::array kSounds = {"aac ac3 alac eac3 flac mp2 mp3 opus", "aac ac3 alac mp3 pcm_s16le pcm_s24le",
                                  "aac ac3 alac eac3 flac mp2 mp3 opus pcm_s16le pcm_s24le vorbis", "opus vorbis", ""};
  return std::ranges::count(words_of(kSounds.at(static_cast<size_t>(format))), codec) > 0;
}

std::string subtitle_encoder(VideoFormat format, const std::string& codec) {
  const auto is_among = [&](std::string_view codecs) { return std::ranges::count(words_of(codecs), codec) > 0; };
  if (format == VideoFormat::kMatroska && is_among("ass dvb_subtitle dvd_subtitle hdmv_pgs_subtitle subrip"))
    return "copy";
  constexpr std::array kTextEncoders = {"mov_text", "mov_text", "subrip", "webvtt", ""};
  return is_among("ass eia_608 microdvd mov_text ssa subrip text webvtt")
             ? kTextEncoders.at(static_cast<size_t>(format))
             : "";
}

}  // namespace gan::media
