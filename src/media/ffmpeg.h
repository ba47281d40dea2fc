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

/// A name that ffmpeg takes for neither an option nor a protocol.
std::string url(const std::filesystem::path& path);

/// Reads `path`, and lets it refer only to other local files: a "video" may be a playlist of addresses.
Arguments input(const std::filesystem::path& path);

/// Finds "ffmpeg" or "ffprobe". If there is none, the UserError names `video`.
std::filesystem::path locate(std::string_view program, const std::filesystem::path& video);

/// Starts it, set to print only errors.
std::unique_ptr<Process> start(std::string_view program, const std::filesystem::path& video, const Arguments& arguments,
                               Process::Pipe pipe);

/// "`video`: `cause`. `cure`", and then ffmpeg's last words, if any.
std::string message(const std::filesystem::path& video, std::string_view cause, std::string_view cure,
                    const Process::Outcome& outcome);

/// One thing that ffprobe describes.
struct Section {
  std::string name;  ///< such as "stream", "format" or "packet"
  std::map<std::string, std::string, std::less<>> fields;

  /// Empty if ffprobe does not know.
  std::string text(std::string_view key) const;
  /// Of a decimal or a fraction. Nothing if it is neither.
  std::optional<double> number(std::string_view key) const;
};

/// Passes each section to `visit` as it comes. `streams` and `entries` are as in -select_streams and -show_entries.
/// Throws a UserError if the file is missing, or ffprobe cannot read it.
void probe(const std::filesystem::path& video, const std::string& streams, const std::string& entries,
           const std::function<void(const Section&)>& visit);

/// The fields of the first video stream that is not a cover picture, or no name if there is none. With them are the
/// file's and ffprobe's own, under keys such as "format.duration".
Section describe_video(const std::filesystem::path& video);

}  // namespace gan::media::ffmpeg
