// What VideoReader and VideoWriter share: starting ffmpeg, and asking ffprobe.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/process.h"

namespace gan::media::ffmpeg {

using Arguments = std::vector<std::string>;

inline void append(Arguments& arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

/// `path` as a "file:" URL, which ffmpeg cannot mistake for an option or another protocol.
std::string url(const std::filesystem::path& path);

/// The options that read `path` and let it refer only to other local files: a "video" may be a playlist of URLs.
Arguments input(const std::filesystem::path& path);

/// Finds "ffmpeg" or "ffprobe". If there is none, the UserError names `video`.
std::filesystem::path locate(std::string_view program, const std::filesystem::path& video);

/// Starts ffmpeg or ffprobe, set to print only errors.
std::unique_ptr<Process> start(std::string_view program, const std::filesystem::path& video, const Arguments& arguments,
                               Process::Pipe pipe);

/// Passes each line of the program's output to `visit`, until that ends.
void read_lines(Process& program, const std::function<void(std::string_view)>& visit);

/// Whether ffmpeg reported anything but the one error that version 8 reports for any Opus track.
bool has_complaints(const Process::Outcome& outcome);

/// Builds the message "`video`: `cause`. `cure`", followed by ffmpeg's first and last lines of error output, if any.
std::string message(const std::filesystem::path& video, std::string_view cause, std::string_view cure,
                    const Process::Outcome& outcome);

/// The value of a decimal or a fraction. std::nullopt if it is neither.
std::optional<double> parse_number(std::string_view text);

/// One section of ffprobe's output.
struct Section {
  std::string name;  ///< such as "stream", "format" or "packet"
  std::map<std::string, std::string, std::less<>> fields;

  /// A field's value. Empty if ffprobe does not know it.
  std::string text(std::string_view key) const;
  std::optional<double> number(std::string_view key) const { return parse_number(text(key)); }
};

/// Runs ffprobe and passes each section to `visit` as it comes. `streams` and `entries` are as in -select_streams and
/// -show_entries; no `streams` means all.
/// Throws a UserError if the file is missing, or ffprobe cannot read it.
void probe(const std::filesystem::path& video, const std::string& streams, const std::string& entries,
           const std::function<void(const Section&)>& visit, Arguments options = {});

/// The fields of the first video stream that is not cover art; the section's name is empty if there is none. With them
/// are the file's and ffprobe's own, under keys such as "format.duration".
Section describe_video(const std::filesystem::path& video);

// The rest take what describe_video gave.

/// Whether the ffmpeg that described the video is a release before that one.
bool is_older_than(const Section& video, int major, int minor);

/// The options by which ffmpeg neither drops nor repeats a frame, and rounds their times to `tick`, a fraction of a
/// second.
Arguments keeping_times(const Section& video, const std::string& tick);

/// Whether the file's clock may start over, as in MPEG streams. ffmpeg mends such times, and counts them from the start
/// of the streams that it uses, and not from the file's.
bool has_broadcast_clock(const Section& video);

}  // namespace gan::media::ffmpeg
