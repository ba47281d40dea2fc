// Finds the weights of the networks that restore faces, enlarge pictures and compare them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "weights/model.h"

namespace gan::hub {

struct WeightsFile {
  weights::FixedNetwork network;
  std::filesystem::path path;
};

/// The network's file or converted folder in `folder`, or where CodeFormer's own code keeps it below that.
std::optional<std::filesystem::path> find_in_folder(weights::FixedNetwork network, const std::filesystem::path& folder);

/// The networks' files in `folder`, which is --weights-dir. If that is empty they are the cache's, and those that it
/// lacks are downloaded. A UserError lists those that are still missing, with their addresses.
std::vector<WeightsFile> find_weights(const std::vector<weights::FixedNetwork>& networks,
                                      const std::filesystem::path& folder);

/// What an upscaler's file or converted folder is called, without its folder and extension.
std::string upscaler_name(const std::filesystem::path& path);

/// The file of an upscaler. `text` is a path, or else a name that is looked for as find_weights does.
std::filesystem::path find_upscaler(const std::string& text, const std::filesystem::path& folder);

/// Finds the networks' files, and opens them in that order.
std::vector<weights::FixedModel> open_weights(const std::vector<weights::FixedNetwork>& networks,
                                              const std::filesystem::path& folder);

}  // namespace gan::hub
