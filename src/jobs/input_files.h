// Which pictures a job reads, and what it calls their results.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gan::jobs {

struct InputOptions {
  std::filesystem::path path;  ///< a picture, or a folder of them
  bool recursive = false;
  std::vector<std::filesystem::path> result_folders{};  ///< sub-folders that are not entered
  std::string_view flag{};                              ///< that names `path`, for messages
  /// Says whether a video in the folder is an input too. Without it none is, and each gets a warning.
  std::function<bool(const std::filesystem::path&)> takes_video{};
};

struct Input {
  std::filesystem::path file;
  /// What its outputs' names start with: its sub-folder and stem. Only a picture and a video can have the same.
  std::filesystem::path name;
  std::string error{};  ///< why it is already known to fail
};

/// Lists all the inputs, whatever the shard, sorted by path. Files that are left out are named in the log. Finding
/// nothing is a UserError.
std::vector<Input> list_pictures(const InputOptions& options);

/// Lengthens the names that inputs share, in either case. Those in one folder keep their extensions, as a.jpg does
/// beside a.png. Those in several get their folders' names in front, as 2019_a does beside 2020_a.
void keep_names_apart(std::vector<Input>& inputs);

}  // namespace gan::jobs
