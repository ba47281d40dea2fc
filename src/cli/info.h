#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "cli/common_flags.h"

namespace gan::cli {

/// `gan-generate info [MODEL]`.
struct InfoCommand : Command {
  static constexpr const char* kSummary =
      "Describes a model, or how a picture or video was made. Without either: this build, and the devices that it "
      "sees.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate info
  gan-generate info --check
  gan-generate info stylegan3-t-ffhq-1024x1024.pkl --json
  gan-generate info out/seed0007.png
)";

  std::optional<std::string> network;
  bool check = false;
  runtime::Options runtime;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
