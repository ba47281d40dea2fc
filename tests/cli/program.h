// Starts the real program, without a shell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gan::test {

struct Outcome {
  int status;  ///< the exit status, or minus the signal that ended it
  std::string out, err;
};

struct Surroundings {
  std::filesystem::path cache{};         ///< if empty, a fresh one
  std::string mirror{};                  ///< a server of the test's; without one, downloads are forbidden
  std::vector<std::string> variables{};  ///< as NAME=VALUE
};

/// Runs gan-generate in `folder` and waits for it. It inherits no environment, so it sees no LD_LIBRARY_PATH, no proxy
/// and no GPU.
Outcome run_program(const std::filesystem::path& folder, std::vector<std::string> arguments,
                    const Surroundings& surroundings = {});

}  // namespace gan::test
