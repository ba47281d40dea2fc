// The folder of one of NVIDIA's training runs: its snapshots, its options and its logs of metrics.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gan::metrics {

/// Whether the name is that of a folder, other than a converted model's.
bool is_run_folder(const std::string& network);

/// The networks, with each run's folder replaced by its checkpoints in the order of their names. A folder without any
/// is a UserError.
std::vector<std::string> list_snapshots(const std::vector<std::string>& networks);

/// The thousands of pictures that a name such as network-snapshot-000120.pkl stands for.
std::optional<double> kimg_of(const std::string& network);

struct TrainingData {
  std::filesystem::path path;
  bool mirrored = false;
};

/// The data that the training_options.json beside a snapshot names, if there is one.
std::optional<TrainingData> training_data_of(const std::string& network);

/// Whether a training_options.json lies beside the snapshot.
bool is_in_a_run(const std::string& network);

/// Adds a line to metric-NAME.jsonl beside a snapshot, as NVIDIA's program does. A failure is only a warning.
void append_to_run(const std::string& network, const std::string& metric, const std::string& line);

}  // namespace gan::metrics
