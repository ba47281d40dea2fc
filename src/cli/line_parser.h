#pragma once

#include <string_view>

#include "cli/flags.h"
#include "pipelines/generate/lines.h"

namespace gan::cli {

/// Reads a jobs line: a JSON object whose keys are the flags that shape one picture, and `output`.
class LineParser {
 public:
  /// What a line does not say comes from `defaults`.
  explicit LineParser(generate::Request defaults);

  /// A bad line comes back with its error.
  generate::JobLine parse(int64_t number, std::string_view text);

 private:
  void read(std::string_view text);

  generate::Request defaults_;
  generate::JobLine line_{};
  Flags flags_;  ///< bound to `line_`
};

}  // namespace gan::cli
