#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "checkpoint/limits.h"

namespace gan::hub {

struct Settings {
  std::optional<std::filesystem::path> folder;  ///< where models are cached
  bool offline = false;
  std::string mirror{};           ///< if not empty, the address of a folder that holds the catalogue's files
  std::string accepted_hashes{};  ///< SHA-256s that pass in place of the catalogue's, with commas between them
  std::string certificates{};     ///< if not empty, the CA bundle to trust

  std::chrono::milliseconds connect_timeout = std::chrono::seconds(15);
  std::chrono::milliseconds stall_timeout = std::chrono::seconds(30);
  std::chrono::milliseconds first_pause = std::chrono::seconds(1);  ///< before the first retry; then it doubles
  std::chrono::milliseconds longest_pause = std::chrono::seconds(60);
  int64_t most_bytes = checkpoint::kMaxFileBytes;
};

/// Reads the settings from the environment variables that docs/downloads.md lists.
Settings settings_from_environment();

}  // namespace gan::hub
