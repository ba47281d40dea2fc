#pragma once

#include "cli/command.h"
#include "cli/common_flags.h"
#include "explore/job.h"

namespace gan::cli {

/// `gan-generate explore`.
struct ExploreCommand : Command {
  static constexpr const char* kSummary =
      "Serves a page on 127.0.0.1 in which to explore a model, and prints its address.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate explore
  gan-generate explore --network stylegan3-t-ffhq-1024x1024 --direction directions.npz

From another machine, first run there: ssh -N -L 8642:127.0.0.1:8642 HOST
)";

  explore::Job job;
  Timing timing;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
