// The note: a line of ASCII that gan-generate keeps inside the files that it renders.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "media/write_picture.h"

namespace gan::media {

/// Adds the note to a file's bytes: to a PNG as the tEXt chunk "gan-generate", to a JPEG as a comment, and to a WebP as
/// the chunk "gang". Any other format is a std::invalid_argument.
void add_note(std::string& file, Format format, std::string_view note);

/// The comment of a zip archive that carries `note`.
std::string note_as_comment(std::string_view note);

/// Reads the note from a PNG, JPEG, WebP or .npz file. Returns std::nullopt if the file is missing, is cut short or has
/// no note.
std::optional<std::string> read_note(const std::filesystem::path& path);

}  // namespace gan::media
