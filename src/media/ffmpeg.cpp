#include "media/ffmpeg.h"

#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/mapped_file.h"
#include "base/text.h"

namespace gan::media::ffmpeg {
namespace {

/// Parses a line of ffprobe's compact output, such as "stream|width=64|height=N/A".
Section parse_section(std::string_view line) {
  const std::vector<std::string_view> parts = split(line, '|');
  Section section{std::string(parts[0]), {}};
  for (const std::string_view part : parts) {
    const size_t equals = part.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view value = part.substr(equals + 1);
    if (value != "N/A" && value != "unknown") section.fields.emplace(part.substr(0, equals), value);
  }
  return section;
}

}  // namespace

std::string url(const std::filesystem::path& path) { return "file:" + std::filesystem::absolute(path).string(); }

Arguments input(const std::filesystem::path& path) { return {"-protocol_whitelist", "file", "-i", url(path)}; }

std::filesystem::path locate(std::string_view program, const std::filesystem::path& video) {
  if (const auto found = find_program(program)) return *found;
  throw UserError(concat(video.string(), ": video needs the program ", program,
                         ", which is not on the PATH. Install it, for example with `sudo apt-get install ffmpeg`."));
}

std::unique_ptr<Process> start(std::string_view program, const std::filesystem::path& video, const Arguments& arguments,
                               Process::Pipe pipe) {
  Arguments all = {"-loglevel", "error"};
  append(all, arguments);
  return std::make_unique<Process>(locate(program, video), all, pipe);
}

void read_lines(Process& program, const std::function<void(std::string_view)>& visit) {
  std::string line;
  std::vector<char> buffer(1 << 16);
  while (const size_t count = program.read(buffer)) {
    for (const char c : std::span(buffer).first(count)) {
      if (c == '\n') {
        visit(line);
        line.clear();
      } else {
        line += c;
      }
    }
  }
}

std::string message(const std::filesystem::path& video, std::string_view cause, std::string_view cure,
                    const Process::Outcome& outcome) {
  std::string text = concat(video.string(), ": ", cause, ". ", cure);
  if (!outcome.last_words.empty()) text += " Its last words:\n  " + join(split(outcome.last_words, '\n'), "\n  ");
  return text;
}

std::string Section::text(std::string_view key) const {
  const auto found = fields.find(key);
  return found == fields.end() ? "" : found->second;
}

std::optional<double> Section::number(std::string_view key) const {
  const std::string value = text(key);
  const char* end = value.data() + value.size();
  double above = 0, below = 1;
  const auto [rest, error] = std::from_chars(value.data(), end, above);
  if (rest != end) std::from_chars(rest + 1, end, below);
  if (error != std::errc() || below == 0 || !std::isfinite(above / below)) return std::nullopt;
  return above / below;
}

void probe(const std::filesystem::path& video, const std::string& streams, const std::string& entries,
           const std::function<void(const Section&)>& visit) {
  // map_file also refuses a named pipe, on which ffprobe would wait for ever.
  if (map_file(video).view.empty())
    throw UserError(video.string() + ": this file is empty. Copy or download it again.");
  Arguments arguments = {"-select_streams", streams, "-show_entries", entries, "-of", "compact"};
  append(arguments, input(video));
  const auto ffprobe = start("ffprobe", video, arguments, Process::Pipe::kFromOutput);
  read_lines(*ffprobe, [&](std::string_view line) { visit(parse_section(line)); });
  if (const Process::Outcome outcome = ffprobe->wait(); !outcome.failure.empty()) {
    throw UserError(
        message(video, "ffprobe " + outcome.failure, "Check that this is a video or a sound, and whole.", outcome));
  }
}

Section describe_video(const std::filesystem::path& video) {
  Section all;
  probe(video, "V:0",
        "program_version=version:format=format_name,duration,start_time:stream=width,height,avg_frame_rate,"
        "r_frame_rate,nb_frames,start_time,field_order,color_space,color_transfer",
        [&](const Section& section) {
          // A transport stream's line starts with the name of its "program".
          const bool is_stream = section.fields.contains("width");
          if (is_stream) all.name = "stream";
          for (const auto& [key, value] : section.fields) {
            all.fields.emplace(is_stream ? key : concat(section.name, ".", key), value);
          }
        });
  return all;
}

}  // namespace gan::media::ffmpeg
