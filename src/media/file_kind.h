// Classifies files by their extension, in upper or lower case.
#pragma once

#include <filesystem>

namespace gan::media {

enum class FileKind { kPicture, kVideo, kOther };

/// kPicture includes formats that read_picture refuses, so that such a file is named and not passed over.
FileKind kind_by_name(const std::filesystem::path& path);

bool is_camera_raw_by_name(const std::filesystem::path& path);

}  // namespace gan::media
