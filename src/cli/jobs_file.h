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
  JobsFile(const std::filesystem::path& path, generate::Request defaults);

  /// The lines are read from this object as they are asked for.
  generate::JobLines lines();

 private:
  std::optional<generate::JobLine> next(LineReader& reader, bool wait);
  void read(std::string_view text);

  LineReader reader_;
  std::optional<int64_t> count_;
  std::set<std::filesystem::path> inputs_;
  generate::Request defaults_;
  generate::JobLine line_{};
  Flags flags_;  ///< bound to `line_`
};

}  // namespace gan::cli
