#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace gan::generate {

/// Knows which jobs line writes which file, and refuses a line that would spoil another's. Refusals are UserErrors. Any
/// thread may use it.
class LineFiles {
 public:
  /// The script behind a `stream` sees the answers, so it may read a finished line's files, and use a failed line's
  /// names again. In a file of jobs, either would depend on timing.
  LineFiles(const std::vector<std::filesystem::path>& inputs, bool stream);

  void claim(const std::filesystem::path& output, int64_t line);
  void check_readable(const std::filesystem::path& input);
  /// Lines are answered in order.
  void answer(int64_t line, bool failed);

 private:
  bool stream_;
  std::set<std::filesystem::path> inputs_;
  std::mutex mutex_;
  std::unordered_map<std::string, int64_t> writers_;
  std::set<int64_t> failed_;
  int64_t answered_ = 0;
};

}  // namespace gan::generate
