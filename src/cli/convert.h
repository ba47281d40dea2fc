#pragma once

#include <filesystem>

#include "cli/command.h"
#include "cli/common_flags.h"
#include "weights_convert/convert.h"

namespace gan::cli {

/// `gan-generate convert IN OUTDIR`.
struct ConvertCommand : Command {
  static constexpr const char* kSummary =
      "Writes a checkpoint's generator as model.json and model.safetensors. Nothing in the file is run.";
  static constexpr const char* kEpilogue = R"(Keys for --set:
  conv_clamp (a number or none), output_scale, lr_multiplier, first_cutoff, lrelu_upsampling

Examples:
  gan-generate convert stylegan3-t-ffhq-1024x1024.pkl ffhq
  gan-generate convert state_dict.pt mine --set conv_clamp=none
)";

  std::filesystem::path in;
  jobs::OutputOptions files;
  convert::Overrides overrides;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
