#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/common_flags.h"

namespace gan::cli {

/// `gan-generate models`.
struct ModelsCommand : Command {
  static constexpr const char* kSummary = "Lists the official models. Each is downloaded when it is first used.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate models --json
  gan-generate models pull stylegan3-t-ffhq-1024x1024
  gan-generate --network stylegan3-t-ffhq-1024x1024 --seeds 0-3
)";

  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

/// `gan-generate models pull NAME...`.
struct PullCommand : Command {
  static constexpr const char* kSummary = "Downloads models into the cache, so that later runs need no network.";
  static constexpr const char* kEpilogue = R"(Variables:
  GAN_GENERATE_CACHE    The cache folder (default ~/.cache/gan-generate)
  GAN_GENERATE_MIRROR   The address of a folder that holds the official files
  GAN_GENERATE_OFFLINE  1 forbids downloads

Examples:
  gan-generate models pull stylegan3-t-ffhq-1024x1024 stylegan2-ada-metfaces
  gan-generate models pull codeformer detection_Resnet50_Final parsing_parsenet
)";

  std::vector<std::string> names;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
