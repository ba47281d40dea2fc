// A line of ASCII that gan-generate keeps inside the files that it writes. docs/formats.md says where each kind has it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/partial_file.h"
#include "media/encode_picture.h"
#include "media/video.h"

namespace gan::media {

/// Adds the note to a picture file's bytes.
void add_note(std::string& file, Format format, std::string_view note);

/// Adds the note to the end of a video that ffmpeg has finished. It is no tag, since a program that edits the video
/// would copy a tag into a file that is not ours.
void add_note(PartialFile& video, VideoFormat format, std::string_view note);

/// Adds the note, which must not hold two hyphens in a row, to the end of a drawing.
void add_note_to_svg(std::string& file, std::string_view note);

/// The comment of a zip archive that carries `note`.
std::string note_as_comment(std::string_view note);

struct Note {
  std::string text;
  bool file_is_whole;  ///< a PNG or a JPEG that is cut short still has its note
};

/// Returns nullopt if there is no such file, or if it has no note.
std::optional<Note> read_note(const std::filesystem::path& path);

/// Whether a file is a PNG, JPEG, WebP, TIFF or MP4 that goes on to its proper end, with or without a note.
bool is_whole(const std::filesystem::path& path);

}  // namespace gan::media
