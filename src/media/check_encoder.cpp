#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "media/video_encodings.h"

namespace gan::media {
namespace {

/// ffmpeg's video encoders, from lines such as " V....D libx264  H.264".
std::vector<std::string> list_encoders(const std::filesystem::path& video) {
  const auto ffmpeg = ffmpeg::start("ffmpeg", video, {"-encoders"}, Process::Pipe::kFromOutput);
  std::vector<std::string> names;
  ffmpeg::read_lines(*ffmpeg, [&](std::string_view line) {
    const std::vector<std::string_view> words = split(trim(line), ' ');
    if (words.size() > 1 && words[0].starts_with('V') && words[1] != "=") names.emplace_back(words[1]);
  });
  ffmpeg->wait();
  return names;
}

void check_listed(const std::filesystem::path& video, const VideoCodec& codec, const Encoding& encoding) {
  std::vector<std::string> encoders = list_encoders(video);
  // An ffmpeg that cannot even list them says why when it is asked to encode.
  if (encoders.empty() || std::ranges::count(encoders, encoding.encoder) > 0) return;
  std::vector<std::string> ours;
  for (const auto& [name, encoder] : named_codecs()) {
    if (std::erase(encoders, encoder) > 0) ours.push_back(name);
  }
  throw UserError(concat(video.string(), ": this ffmpeg has no encoder ", encoding.encoder, ".",
                         did_you_mean(codec.name, ours), " Pass --codec with one that it has: ",
                         join(ours.empty() ? encoders : ours, ", "), ", or another that `ffmpeg -encoders` lists."));
}

/// Only encoding shows whether an encoder has its hardware, takes the settings, and fits the container.
void encode_a_frame(const std::filesystem::path& video, const Encoding& encoding) {
  constexpr size_t kSide = 256;
  ffmpeg::Arguments arguments = {
      "-y", "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", concat(kSide, "x", kSide), "-i", "pipe:0"};
  ffmpeg::append(arguments, encoding.options);
  arguments.push_back(ffmpeg::url("/dev/null"));
  const auto ffmpeg = ffmpeg::start("ffmpeg", video, arguments, Process::Pipe::kToInput);
  ffmpeg->write(std::string(kSide * kSide * 3, '\0'));
  const Process::Outcome outcome = ffmpeg->wait();
  if (outcome.failure.empty()) return;
  throw UserError(ffmpeg::message(video,
                                  concat("ffmpeg's ", encoding.encoder, " does not run here with these settings"),
                                  "Change --codec, --crf or --preset.", outcome));
}

}  // namespace

void check_encoder(const std::filesystem::path& video, const VideoCodec& codec) {
  const VideoFormat format = video_format_by_name(video).value();
  const Encoding encoding = encoding_of(video, format, codec, /*has_alpha=*/false, /*seekable=*/false);
  check_listed(video, codec, encoding);
  const auto takes = [&](const char* option) { return std::ranges::count(encoding.options, option) > 0; };
  if (codec.crf && !takes("-crf") && !takes("-cq")) log::info(concat("--crf has no effect on ", encoding.title, "."));
  if (!codec.preset.empty() && !takes("-preset")) log::info(concat("--preset has no effect on ", encoding.title, "."));
  if (codec != VideoCodec()) encode_a_frame(video, encoding);
}

}  // namespace gan::media
