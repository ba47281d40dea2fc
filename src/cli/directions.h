#pragma once

#include "cli/command.h"
#include "cli/common_flags.h"
#include "pipelines/directions/job.h"

namespace gan::cli {

/// `gan-generate directions`.
struct DirectionsCommand : Command {
  static constexpr const char* kSummary = "Finds a model's editing directions, and draws a sheet of what they do.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate directions --components 10
  gan-generate --seed 7 --direction out/directions.npz --component 2 --strength -3,0,3
)";

  directions::Job job;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
