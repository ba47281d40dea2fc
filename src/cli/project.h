#pragma once

#include "cli/command.h"
#include "cli/common_flags.h"
#include "pipelines/project/job.h"

namespace gan::cli {

/// `gan-generate project`. Its flags include those of NVIDIA's projector.py.
struct ProjectCommand : Command {
  static constexpr const char* kSummary = "Finds the latent whose picture looks most like a given one.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate project --target sunset.jpg --outdir sunset
  gan-generate project --network stylegan2-ffhq-1024x1024 --target portraits --align --space w+
  gan-generate --projected-w sunset/projected_w.npz
)";

  project::Job job;
  Timing timing;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
