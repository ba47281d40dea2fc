// The sound that goes into a video.
#pragma once

#include <filesystem>

namespace gan::media {

/// The length of a file's first sound track. Throws a UserError if it has none.
double seconds_of_sound(const std::filesystem::path& path);

}  // namespace gan::media
