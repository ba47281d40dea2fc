#pragma once

#include <filesystem>
#include <set>

#include "base/line_reader.h"
#include "cli/line_parser.h"

namespace gan::cli {

/// JSON Lines, with one picture in each. Blank lines are passed over.
class JobsFile {
 public:
  /// `path` may be a pipe, or "-". What a line does not say comes from `defaults`.
  JobsFile(const std::filesystem::path& path, generate::Request defaults);

  /// The lines are read from this object as they are asked for.
  generate::JobLines lines();

 private:
  std::optional<generate::JobLine> next(LineReader& reader, bool wait);

  LineReader reader_;
  std::optional<int64_t> count_;
  std::set<std::filesystem::path> inputs_;
  LineParser parser_;
};

}  // namespace gan::cli
