// A file's provenance is a line of ASCII that gan-generate keeps inside it. docs/formats.md says where each kind has
// it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/partial_file.h"
#include "media/encode_picture.h"
#include "media/video.h"

namespace gan::media {

/// Adds the provenance to a picture file's bytes.
void embed_provenance(std::string& file, Format format, std::string_view provenance);

/// Adds the provenance to the end of a video that ffmpeg has finished. It is no tag, since a program that edits the
/// video would copy a tag into a file that is not ours.
void embed_provenance(PartialFile& video, VideoFormat format, std::string_view provenance);

/// Adds the provenance, which must not hold two hyphens in a row, to the end of a drawing.
void embed_provenance_to_svg(std::string& file, std::string_view provenance);

/// The comment of a zip archive that carries `provenance`.
std::string provenance_comment(std::string_view provenance);

struct EmbeddedProvenance {
  std::string text;
  bool file_is_whole;  ///< a PNG or a JPEG that is cut short still has its provenance
};

/// Returns nullopt if there is no such file, or if it has no provenance.
std::optional<EmbeddedProvenance> read_embedded_provenance(const std::filesystem::path& path);

/// Whether a file is a PNG, JPEG, WebP, TIFF or MP4 that goes on to its proper end, with or without provenance.
bool is_whole(const std::filesystem::path& path);

}  // namespace gan::media
