#pragma once

#include <filesystem>
#include <set>

#include "base/line_reader.h"
#include "cli/flags.h"
#include "pipelines/generate/lines.h"

namespace gan::cli {

/// JSON Lines, whose keys are the flags that shape one picture, and `output`. Blank lines are passed over.
class JobsFile {
 public:
  /// `path` may be a pipe, or "-". What a line does not say comes from `defaults`.
  JobsFile(const std::filesystem::path& path, pipelines::Request defaults);

  /// They are read as they are asked for, from this object.
  pipelines::JobLines lines();

 private:
  std::optional<pipelines::JobLine> next(LineReader& reader, bool wait);
  void read(std::string_view text);

  LineReader reader_;
  std::optional<int64_t> count_;
  std::set<std::filesystem::path> inputs_;
  pipelines::Request defaults_;
  pipelines::JobLine line_{};
  Flags flags_;  ///< bound to `line_`
};

}  // namespace gan::cli
