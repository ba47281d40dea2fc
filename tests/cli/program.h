// Starts the real program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace gan::test {

struct Outcome {
  int status;  ///< the exit status, or minus the signal that ended it
  std::string out, err;
};

struct Surroundings {
  std::filesystem::path cache{};         ///< if empty, a fresh one
  std::string mirror{};                  ///< a server of the test's; without one, downloads are forbidden
  std::vector<std::string> variables{};  ///< as NAME=VALUE
  std::string shell_prefix{};            ///< commands of sh that run first in the program's own process, such as ulimit
};

/// gan-generate, started in `folder`. It inherits only the sanitizers' settings, so it sees no LD_LIBRARY_PATH, no
/// proxy and no GPU.
class RunningProgram {
 public:
  RunningProgram(const std::filesystem::path& folder, std::vector<std::string> arguments,
                 const Surroundings& surroundings = {});
  /// Kills it, unless it was waited for.
  ~RunningProgram();
  RunningProgram(const RunningProgram&) = delete;
  RunningProgram& operator=(const RunningProgram&) = delete;

  /// To its standard input.
  void send(std::string_view text) const;
  /// Returns its standard output once that has so many lines. Throws if they do not come in two minutes.
  std::string await_lines(int64_t count) const;
  void signal(int number) const;
  /// Makes its writes fail beyond this size, as on a full disk.
  void limit_files_to(uint64_t bytes) const;
  /// Ends its input, and waits.
  Outcome wait();

 private:
  TempDir scratch_;
  int id_ = -1, input_ = -1;
};

Outcome run_program(const std::filesystem::path& folder, std::vector<std::string> arguments,
                    const Surroundings& surroundings = {});

}  // namespace gan::test
