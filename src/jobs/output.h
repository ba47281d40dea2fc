// What every job makes, and how it tells its caller. No torch header, so that the command line can use it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jobs/provenance.h"
#include "jobs/shard.h"

namespace gan::jobs {

/// Where a job's files go, and which of them this process makes.
struct OutputOptions {
  std::filesystem::path folder{};
  bool resume = false;     ///< skip the files that an earlier run has made with these settings
  bool overwrite = false;  ///< keep no backup of a file that is in the way
  Shard shard{};
  std::vector<std::filesystem::path> inputs{};  ///< files that must survive, beside those that the job itself opens
};

/// One result of a job: the file that is to be made, and in the end what became of it.
struct Output {
  using Json = nlohmann::ordered_json;

  Json key = Json::object();  ///< what tells it from the job's other results, such as {"seed": 7}
  std::filesystem::path path{};
  std::filesystem::path companion{};  ///< a second file with the same record that belongs to it, or empty
  Provenance provenance = Json::object();
  Json details = Json::object();  ///< what --json says after the path, such as the faces that were found
  bool skipped = false;           ///< an earlier run has made it
  std::string error{};
  bool is_part = false;  ///< a frame of a video that counts as one output, which its last frame stands for

  bool is_pending() const { return !skipped && error.empty(); }
};

/// Is told how a job goes: in the job's order, and from any thread but never from two at once.
struct Observer {
  /// The models are loaded. The number of outputs is nullopt if it is not known, and an estimate for a video's frames.
  std::function<void(std::optional<int64_t> outputs)> started = [](std::optional<int64_t>) {};
  std::function<void(const Output&)> finished = [](const Output&) {};
  /// For a job whose outputs take long, in the place of their number: `done` of the `total` steps of the work at hand
  /// are over, and `remark` says more. New work begins at 0.
  std::function<void(int64_t done, int64_t total, const std::string& remark)> advanced = [](int64_t, int64_t,
                                                                                            const std::string&) {};
  /// A contact sheet comes after the outputs that it shows, and is not counted among them.
  std::function<void(const Output&)> grid_finished = [](const Output&) {};
  /// Work on an output has gone on: 2.5 is half way through the third. `remark` says what is being done.
  std::function<void(double outputs, const std::string& remark)> progressed = [](double, const std::string&) {};
};

}  // namespace gan::jobs
