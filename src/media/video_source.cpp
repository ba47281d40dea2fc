#include "media/video_source.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/text.h"
#include "media/video_encodings.h"

namespace gan::media {
namespace {

using ffmpeg::append;
using ffmpeg::Arguments;
using ffmpeg::Section;

struct Contents {
  std::map<int, Section> streams;           ///< by their numbers, since a transport stream lists each twice
  std::map<std::string, std::string> tags;  ///< the file's, under names in lower case
};

Contents contents_of(const std::filesystem::path& source) {
  Contents contents;
  const auto add = [&](const Section& section) {
    if (const auto index = section.number("index")) contents.streams[static_cast<int>(*index)] = section;
    if (section.name != "format") return;
    for (const auto& [key, value] : section.fields) contents.tags[lowercase(key.substr(key.find(':') + 1))] = value;
  };
  ffmpeg::probe(source, "",
                "stream=index,codec_type,codec_name,codec_tag_string,channels,sample_fmt,start_time:"
                "stream_disposition=attached_pic:stream_tags=creation_time,language:format_tags",
                add);
  return contents;
}

/// Such as "stream 2 (dvd_subtitle, eng)".
std::string stream_title(const Section& stream) {
  const std::string codec = stream.text("codec_name"), language = stream.text("tag:language");
  return concat("stream ", stream.text("index"), " (", codec.empty() ? stream.text("codec_tag_string") : codec,
                language.empty() || language == "und" ? "" : ", " + language, ")");
}

/// The streams that one of ffmpeg's inputs gives to the new video.
struct Tracks {
  char kind;                                                      ///< 'a' or 's', as in ffmpeg's options
  std::vector<std::pair<const Section*, std::string>> streams{};  ///< each with its encoder, or "copy"
};

void add_sound(const VideoWriter::Settings& settings, const Section& stream, Tracks& sound) {
  const bool is_held = holds_sound(settings.format, stream.text("codec_name"));
  // Only a decoder can tell ffprobe the format of the samples.
  if (stream.number("channels").value_or(0) > 0 && (is_held || !stream.text("sample_fmt").empty())) {
    sound.streams.emplace_back(&stream, is_held ? "copy" : settings.format == VideoFormat::kWebm ? "libopus" : "aac");
    return;
  }
  log::warning(concat(settings.audio_source.string(), ": ffmpeg cannot decode the sound in ", stream_title(stream),
                      ". It is left out."));
}

/// Takes the subtitles that the new video can hold, and names any other stream that is neither sound nor the frames.
void add_extra(const VideoWriter::Settings& settings, const Section& stream, Tracks& subtitles) {
  const std::string type = stream.text("codec_type"), codec = stream.text("codec_name");
  const auto left_out = [&](const char* what) {
    return concat(settings.audio_source.string(), ": ", what, " in ", stream_title(stream), " is left out.");
  };
  if (type == "subtitle") {
    if (const std::string encoder = subtitle_encoder(settings.format, codec); !encoder.empty()) {
      subtitles.streams.emplace_back(&stream, encoder);
      return;
    }
    const bool fits_matroska = !subtitle_encoder(VideoFormat::kMatroska, codec).empty();
    log::warning(concat(left_out("the subtitle track"), " This kind of file cannot hold it.",
                        fits_matroska ? " A .mkv can, as with --codec ffv1." : ""));
  } else if (type == "video") {
    log::warning(left_out(stream.text("disposition:attached_pic") == "1" ? "the cover picture" : "the further video"));
  } else if (type == "attachment") {
    log::warning(left_out("the attached file"));
  } else if (codec != "dvd_nav_packet" && stream.text("codec_tag_string") != "text") {  // Menus, and chapters' titles.
    log::info(left_out("the data"));
  }
}

/// The options that read the source so that `start`, on its own clock, falls on our first frame.
Arguments input_for(const Tracks& tracks, const VideoWriter::Settings& settings, const Section& video, double start) {
  // ffmpeg counts from the file's start, but from version 6 on it counts a broadcast from the first stream that is
  // used.
  double zero = video.number("format.start_time").value_or(0);
  if (ffmpeg::has_broadcast_clock(video) && !ffmpeg::is_older_than(video, 6, 0)) {
    std::vector<double> starts;
    for (const auto& [stream, encoder] : tracks.streams) {
      if (const std::optional<double> time = stream->number("start_time")) starts.push_back(*time);
    }
    if (!starts.empty()) zero = std::max(zero, std::ranges::min(starts));
  }
  // Older versions do the same if the offset is exactly 0.
  constexpr double kLeastOffset = 1e-6;
  Arguments arguments = {"-itsoffset", fixed(std::abs(zero - start) < kLeastOffset ? -kLeastOffset : zero - start, 6)};
  if (settings.seconds) append(arguments, {"-t", fixed(*settings.seconds, 6)});
  append(arguments, ffmpeg::input(settings.audio_source));
  return arguments;
}

Arguments maps_for(const Tracks& tracks, int input) {
  Arguments arguments;
  for (int count = 0; const auto& [stream, encoder] : tracks.streams) {
    append(arguments,
           {"-map", concat(input, ":", stream->text("index")), concat("-c:", tracks.kind, ":", count++), encoder});
  }
  return arguments;
}

/// MP4 and MOV have a fixed set of tags, and none for the keys that phones write under their makers' names.
void note_lost_tags(const Contents& contents, const VideoWriter::Settings& settings) {
  if (settings.format != VideoFormat::kMp4 && settings.format != VideoFormat::kMov) return;
  std::vector<std::string> lost;
  for (const auto& [key, value] : contents.tags) {
    const bool is_kept = key.ends_with(".title") || key.ends_with(".creationdate") || key.ends_with(".iso6709");
    if (key.starts_with("com.") && !is_kept) lost.push_back(key.substr(key.rfind('.') + 1));
  }
  if (lost.empty()) return;
  log::info(concat(settings.audio_source.string(), ": the camera's tags for ", join(lost, ", "),
                   " are left out. A .mkv holds them, as with --codec ffv1."));
}

Arguments tag_options(Contents contents, const Section& video, MetadataKept which) {
  constexpr size_t kLongestValue = 32768;  // An argument of a program is limited.
  if (which == MetadataKept::kNone) return {"-map_metadata:g", "-1", "-map_chapters", "-1"};
  Arguments arguments;
  const auto keep = [&](std::string_view name, std::initializer_list<const char*> keys) {
    const auto* const key = std::ranges::find_if(keys, [&](const char* one) { return !contents.tags[one].empty(); });
    if (key == keys.end()) return;
    std::string value = contents.tags[*key].substr(0, kLongestValue);
    if (name == "creation_time") value = split(value, ';').front();  // ffmpeg joins a file's two.
    append(arguments, {"-metadata", concat(name, "=", value)});
  };
  contents.tags["stream"] =
      contents.streams[static_cast<int>(video.number("index").value_or(0))].text("tag:creation_time");
  if (which == MetadataKept::kAll) {
    append(arguments, {"-map_metadata:g", "1:g"});
    keep("location", {"location", "com.apple.quicktime.location.iso6709"});
  }
  keep("title", {"title", "com.apple.quicktime.title"});
  keep("creation_time", {"creation_time", "com.apple.quicktime.creationdate", "stream"});
  keep("date", {"date_recorded", "date", "com.apple.quicktime.creationdate"});
  return arguments;
}

}  // namespace

Arguments source_arguments(const VideoWriter::Settings& settings, const Section& video) {
  const Contents contents = contents_of(settings.audio_source);
  Tracks sound{'a'}, subtitles{'s'};
  for (const auto& [index, stream] : contents.streams) {
    if (stream.text("codec_type") == "audio") {
      add_sound(settings, stream, sound);
    } else if (settings.original && index != video.number("index")) {
      add_extra(settings, stream, subtitles);
    }
  }
  if (sound.streams.empty() && !settings.original) return {};

  const double start = settings.original
                           ? settings.original->start
                           : video.number("start_time").value_or(video.number("format.start_time").value_or(0));
  Arguments arguments = input_for(sound, settings, video, start);
  // Subtitles get an input of their own. Otherwise the search for the next line would read the sound far ahead.
  if (!subtitles.streams.empty()) append(arguments, input_for(subtitles, settings, video, start));
  append(arguments, {"-map", "0:v"});
  append(arguments, maps_for(sound, 1));
  append(arguments, maps_for(subtitles, 2));
  if (!sound.streams.empty()) append(arguments, {"-b:a", "256k"});
  // A track that is mostly damaged is worth a warning, and not the loss of the frames.
  append(arguments, {"-max_error_rate", "1"});
  if (!settings.original) return arguments;
  if (settings.original->tags == MetadataKept::kAll) note_lost_tags(contents, settings);
  append(arguments, tag_options(contents, video, settings.original->tags));
  return arguments;
}

}  // namespace gan::media
