#pragma once

#include <filesystem>

#include "media/picture.h"

namespace gan::media {

/// Reads a JPEG, PNG, WebP, TIFF, BMP, HEIC, AVIF or GIF, known by its content, and turns it upright. Palettes, CMYK
/// and Lab become RGB, and a profile is kept only if it describes the samples returned. The picture has the metadata
/// that `kept` asks for. Any thread may call it.
/// Throws a UserError that names the file if it is of another format, cut short, damaged or over kMaxPixels.
/// What was read only in part is logged, or else added to `warnings`.
Picture read_picture(const std::filesystem::path& path, MetadataKept kept = MetadataKept::kBasic,
                     std::vector<std::string>* warnings = nullptr);

/// Does the same for a file's bytes. Messages call it `name`.
Picture decode_picture(std::string_view file, const std::filesystem::path& name,
                       MetadataKept kept = MetadataKept::kBasic, std::vector<std::string>* warnings = nullptr);

/// Converts a picture to 8 bits and that many channels. Alpha that has no place is put over white, and alpha that is
/// missing is opaque.
Picture in_channels(Picture picture, int channels);

}  // namespace gan::media
