#pragma once

#include "cli/command.h"
#include "cli/common_flags.h"
#include "pipelines/generate/mix.h"

namespace gan::cli {

/// `gan-generate mix`. Its flags include those of NVIDIA's style_mixing.py.
struct MixCommand : Command {
  static constexpr const char* kSummary =
      "Renders each row's seed with some styles of each column's, and a grid of them.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate mix --rows 1-3 --cols 10-13
  gan-generate mix --network stylegan2-ffhq-1024x1024 --rows 85,100,75 --cols 55,821,1789 --styles 8-17
)";

  generate::MixJob job;
  bool has_rows = false, has_columns = false;
  Timing timing;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
