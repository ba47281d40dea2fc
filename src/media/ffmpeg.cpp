#include "media/ffmpeg.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/mapped_file.h"
#include "base/text.h"

namespace gan::media::ffmpeg {
namespace {

/// The parts of a line between its bars, with ffprobe's backslashes undone.
std::vector<std::string> parts_of(std::string_view line) {
  constexpr std::string_view kLetters = "bfnr", kControls = "\b\f\n\r";
  std::vector<std::string> parts(1);
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '|') {
      parts.emplace_back();
    } else if (line[i] == '\\' && i + 1 < line.size()) {
      const size_t control = kLetters.find(line[++i]);
      parts.back() += control == std::string_view::npos ? line[i] : kControls[control];
    } else {
      parts.back() += line[i];
    }
  }
  return parts;
}

/// Parses a line of ffprobe's compact output, such as "stream|width=64|height=N/A".
Section parse_section(std::string_view line) {
  const std::vector<std::string> parts = parts_of(line);
  Section section{parts[0], {}};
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

bool has_complaints(const Process::Outcome& outcome) {
  return std::ranges::any_of(split(outcome.last_words, '\n'), [](std::string_view line) {
    return !line.empty() && !line.ends_with("Error parsing Opus packet header.") &&
           !line.starts_with("Last message repeated");
  });
}

std::string message(const std::filesystem::path& video, std::string_view cause, std::string_view cure,
                    const Process::Outcome& outcome) {
  std::string text = concat(video.string(), ": ", cause, ". ", cure);
  if (!outcome.last_words.empty()) text += " It said:\n  " + join(split(outcome.last_words, '\n'), "\n  ");
  return text;
}

std::string Section::text(std::string_view key) const {
  const auto found = fields.find(key);
  return found == fields.end() ? "" : found->second;
}

std::optional<double> parse_number(std::string_view text) {
  const char* end = text.data() + text.size();
  double above = 0, below = 1;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), above);
  if (rest != end) std::from_chars(rest + 1, end, below);
  if (error != std::errc() || below == 0 || !std::isfinite(above / below)) return std::nullopt;
  return above / below;
}

void probe(const std::filesystem::path& video, const std::string& streams, const std::string& entries,
           const std::function<void(const Section&)>& visit, Arguments options) {
  // map_file also refuses a named pipe, on which ffprobe would wait for ever.
  if (map_file(video).view.empty())
    throw UserError(video.string() + ": this file is empty. Copy or download it again.");
  if (!streams.empty()) append(options, {"-select_streams", streams});
  append(options, {"-show_entries", entries, "-of", "compact"});
  append(options, input(video));
  const auto ffprobe = start("ffprobe", video, options, Process::Pipe::kFromOutput);
  read_lines(*ffprobe, [&](std::string_view line) { visit(parse_section(line)); });
  if (const Process::Outcome outcome = ffprobe->wait(); !outcome.failure.empty()) {
    throw UserError(
        message(video, "ffprobe " + outcome.failure, "Check that this is a video or a sound, and whole.", outcome));
  }
}

Section describe_video(const std::filesystem::path& video) {
  Section all;
  probe(video, "V:0",
        "program_version=version:format=format_name,duration,start_time:stream=index,codec_name,width,height,"
        "avg_frame_rate,r_frame_rate,nb_frames,start_time,field_order,color_space,color_transfer,color_primaries",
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

bool is_older_than(const Section& video, int major, int minor) {
  std::istringstream version(video.text("program_version.version"));
  if (version.peek() == 'n') version.ignore();
  // A build from Git has no such number, and is taken to be new.
  std::pair<int, int> found;
  char dot = 0;
  return version >> found.first >> dot >> found.second && found < std::pair(major, minor);
}

Arguments keeping_times(const Section& video, const std::string& tick) {
  return {is_older_than(video, 5, 1) ? "-vsync" : "-fps_mode", "passthrough", "-enc_time_base:v", tick};
}

bool has_broadcast_clock(const Section& video) {
  const std::string format = video.text("format.format_name");
  return format == "mpeg" || format == "mpegts" || format == "hls" || format == "ogg" || format == "dhav";
}

}  // namespace gan::media::ffmpeg
