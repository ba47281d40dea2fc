#pragma once

#include <filesystem>
#include <optional>

#include "hub/settings.h"
#include "hub/url.h"

namespace gan::hub {

/// Downloads `url` into `folder`, which must exist and be the caller's alone, and returns the file. Shows progress,
/// retries, and goes on from what an earlier call left there if the server still has the same file.
/// With `first_bytes`, it stops after so many. Throws a DownloadError, or another UserError if the folder cannot be
/// written.
std::filesystem::path download(const Url& url, const std::filesystem::path& folder, const Settings& settings,
                               std::optional<int64_t> first_bytes = std::nullopt);

}  // namespace gan::hub
