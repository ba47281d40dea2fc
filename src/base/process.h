// Other programs, started without a shell.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gan {

/// The first executable file of that name in the folders of PATH.
std::optional<std::filesystem::path> find_program(std::string_view name);

/// A running program with a pipe at one end, and /dev/null at the other. It may write any amount to standard error
/// without waiting for us. An interrupt kills it, and so does the end of the thread that started it. An object serves
/// one thread at a time.
class Process {
 public:
  enum class Pipe { kToInput, kFromOutput };

  struct Outcome {
    std::string failure;     ///< "exited with status 1" or "was killed by signal 9"; empty on success
    std::string last_words;  ///< the first line and the last few of its standard error
  };

  /// Throws a UserError if it cannot be started.
  Process(const std::filesystem::path& program, const std::vector<std::string>& arguments, Pipe pipe);
  /// Kills the program, unless it was waited for.
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Returns how many bytes came, which is fewer than fit only at the end of the output.
  size_t read(std::span<char> buffer);
  /// Returns false, and raises no SIGPIPE, if the program has stopped reading.
  bool write(std::string_view bytes);
  /// Closes the pipe, and waits for the program to end. Call it once.
  Outcome wait();

 private:
  void close_descriptors();
  /// Frees all but the start and the end of the standard error so far, and returns where that end begins.
  int64_t trim_errors();

  int id_ = -1;
  int pipe_ = -1;
  int errors_ = -1;  // a file in memory
  int64_t trimmed_ = 0;
};

}  // namespace gan
