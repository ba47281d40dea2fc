#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "media/picture.h"

namespace gan::media {

/// The formats that pictures are written in. JPEG is lossy, and so is WebP if it is given a quality.
enum class Format { kPng, kJpeg, kWebp, kTiff };

/// ".png", ".jpg", ".webp" or ".tiff".
std::string_view extension(Format format);

/// Whether a quality, from 1 to 100, gives another file than none does.
bool quality_counts(Format format, std::optional<int> quality);

/// Throws the UserError that encode_picture would for a picture of this size, before the work of making it.
void check_size(const std::filesystem::path& path, int64_t width, int64_t height, Format format);

/// The bytes of the file `path`, with the picture's metadata, but for a profile that does not describe the samples
/// written. A format without alpha gets it over white, one without 16 bits gets it rounded, and WebP gets gray as RGB.
/// `provenance` is kept in the file as embedded_provenance.h describes, unless it is empty. Any thread may call it.
/// Throws a UserError that names the file, or std::invalid_argument if the picture's fields disagree.
std::string encode_picture(const std::filesystem::path& path, const Picture& picture, Format format,
                           std::string_view provenance = {}, std::optional<int> quality = std::nullopt);

/// Encodes a rendered picture, which has no metadata. A PNG is compressed for speed.
std::string encode_picture(const std::filesystem::path& path, const PictureView& picture, Format format,
                           std::string_view provenance = {}, std::optional<int> quality = std::nullopt);

}  // namespace gan::media
