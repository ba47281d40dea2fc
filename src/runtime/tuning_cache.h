#pragma once

#include <filesystem>
#include <string>

#include "ops/tuning/tuner.h"

namespace gan::runtime {

/// The tuner's choices in one JSON file, under the card and the library versions that they were measured with.
/// A file that is missing, stale, damaged or not writable only means measuring again. Processes may share it.
class TuningCache : public ops::tuning::Store {
 public:
  explicit TuningCache(std::filesystem::path file) : file_(std::move(file)) {}

  std::optional<std::string> find(c10::Device device, const std::string& key) override;
  void keep(c10::Device device, const std::string& key, const std::string& form) override;

 private:
  const std::string& section(c10::Device device);

  std::filesystem::path file_;
  std::map<std::string, std::string> sections_;  // by device
};

/// `tuning.json` in the user's cache folder; null if there is none.
std::shared_ptr<TuningCache> open_tuning_cache();

}  // namespace gan::runtime
