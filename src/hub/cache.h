// Downloaded models, converted, each in a folder of its name. Any number of processes may share the cache.
// A download that fails is a UserError that gives the address, and where to put the file by hand.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "hub/catalogue.h"
#include "hub/settings.h"
#include "weights/model.h"

namespace gan::hub {

/// The entry's converted folder, or else its file, if someone has put that in the cache.
std::optional<std::filesystem::path> find_cached(const Entry& entry, const Settings& settings);

/// Downloads the entry unless it is cached, and returns where it is. Fails if the cache cannot be written.
std::filesystem::path pull(const Entry& entry, const Settings& settings);

/// Pulls each entry and returns their paths. If the cache cannot be written, uses a temporary folder that is removed
/// when the process ends.
std::vector<std::filesystem::path> fetch(std::span<const Entry> entries, const Settings& settings);

/// Fetches the entry and opens it.
weights::AnyModel open(const Entry& entry, const Settings& settings);

}  // namespace gan::hub
