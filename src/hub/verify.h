#pragma once

#include <filesystem>

#include "hub/catalogue.h"
#include "hub/settings.h"
#include "weights/model.h"

namespace gan::hub {

/// Opens the model that an entry stands for, from its file or its converted folder. Throws a UserError.
weights::AnyModel open_as(const Entry& entry, const std::filesystem::path& path);

/// Checks a downloaded file against the entry's size and SHA-256, where those are known, and opens it. The model's
/// source is the entry's file, with its hash. Throws a DownloadError.
weights::AnyModel open_verified(const std::filesystem::path& file, const Entry& entry, const Settings& settings);

}  // namespace gan::hub
