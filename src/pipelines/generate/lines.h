// A picture for each line of a list, which may still be being written.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pipelines/generate/images.h"

namespace gan::generate {

struct JobLine {
  int64_t number;  ///< as an editor counts
  Request request;
  std::filesystem::path output{};  ///< if empty, job000000.png by its place among the lines that are given
  std::string error{};             ///< why it could not be read
};

struct JobLines {
  std::string name;                           ///< for messages
  std::optional<int64_t> count;               ///< nullopt for a stream
  std::vector<std::filesystem::path> inputs;  ///< the files that the lines name, if they are known beforehand
  /// With `wait`, nullopt means the end. Without it, nullopt may also mean that no line has come yet.
  std::function<std::optional<JobLine>(bool wait)> next;
};

/// Throws a UserError unless a line asks for one picture.
void check_one_picture(int64_t pictures);

/// Renders as render_images does, with the lines' requests in place of the job's. Lines that have come are batched, and
/// none waits for a later one. A bad line fails alone.
int64_t render_lines(const ImagesJob& job, const JobLines& lines, const jobs::Observer& observer = {});

}  // namespace gan::generate
