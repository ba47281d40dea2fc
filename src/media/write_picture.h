#pragma once

#include <filesystem>
#include <string_view>

#include "base/files.h"
#include "media/picture.h"

namespace gan::media {

/// The formats that pictures are written in. All but JPEG are lossless.
enum class Format { kPng, kJpeg, kWebp, kTiff };

/// ".png", ".jpg", ".webp" or ".tiff".
std::string_view extension(Format format);

/// Throws the UserError that write_picture would for a picture of this size, before the work of making it.
void check_size(const std::filesystem::path& path, int64_t width, int64_t height, Format format);

/// Writes the picture with its density, its date, and its profile if that describes the samples written. A format
/// without alpha gets it over white, one without 16 bits gets it rounded, and WebP gets gray as RGB. The file appears
/// only when it is whole. Any thread may call it.
/// Throws a UserError that names the file, or std::invalid_argument if the picture's fields disagree.
/// `note` is kept in the file as note.h describes, unless it is empty.
void write_picture(const std::filesystem::path& path, const Picture& picture, Format format, std::string_view note = {},
                   const BeforePublishing& before = {});

/// Writes a rendered picture in the same way, with a note (see note.h) in place of metadata. A PNG is compressed for
/// speed.
void write_picture(const std::filesystem::path& path, const PictureView& picture, Format format, std::string_view note,
                   const BeforePublishing& before = {});

}  // namespace gan::media
