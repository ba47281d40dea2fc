#pragma once

#include <optional>
#include <string>

#include "cli/common_flags.h"

namespace gan::cli {

/// `gan-generate info [MODEL]`.
struct InfoCommand {
  static constexpr const char* kName = "gan-generate info";
  static constexpr const char* kSummary =
      "Describes a model, or how a picture was rendered. Without either: this build, and the devices that it sees.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate info
  gan-generate info stylegan3-t-ffhq-1024x1024.pkl --json
  gan-generate info out/seed0007.png
)";

  std::optional<std::string> network;
  Reporting reporting;

  void declare(Flags& flags);
  int run() const;
};

}  // namespace gan::cli
