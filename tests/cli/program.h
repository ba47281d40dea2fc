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

/// Runs gan-generate in `folder` and waits for it. It gets no environment but a cache folder of its own, so it sees no
/// LD_LIBRARY_PATH and no GPU.
Outcome run_program(const std::filesystem::path& folder, std::vector<std::string> arguments);

}  // namespace gan::test
