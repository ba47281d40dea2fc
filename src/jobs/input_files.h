// Which pictures a job reads, and what it calls their results.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace gan::jobs {

struct InputOptions {
  std::filesystem::path path;  ///< a picture, or a folder of them
  bool recursive = false;
  std::vector<std::filesystem::path> result_folders{};  ///< sub-folders that are not entered
  std::string_view flag{};                              ///< that names `path`, for messages
  std::string_view video_cure{};                        ///< what the warning about a video in the folder ends with
};

struct Input {
  std::filesystem::path file;
  std::filesystem::path name;  ///< what its outputs' names start with: its sub-folder and stem. No other has the same
};

/// Lists all the inputs, whatever the shard, sorted by path. Files that are left out are named in the log. Finding
/// nothing is a UserError.
std::vector<Input> list_pictures(const InputOptions& options);

}  // namespace gan::jobs
