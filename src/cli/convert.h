#pragma once

#include <filesystem>
#include <string_view>

#include "cli/command.h"
#include "cli/common_flags.h"
#include "weights_convert/convert.h"

namespace gan::cli {

/// `gan-generate convert IN OUTDIR`, or `gan-generate convert IN OUT.pt --to TARGET`.
struct ConvertCommand : Command {
  static constexpr const char* kSummary =
      "Writes a checkpoint's generator as model.json and model.safetensors, or with --to as a .pt file for other "
      "programs. Nothing in the file is run.";
  static constexpr const char* kEpilogue = R"(Keys for --set:
  conv_clamp (a number or none), output_scale, lr_multiplier, first_cutoff, lrelu_upsampling, square,
  generator (which one, in a file that holds several)

Examples:
  gan-generate convert stylegan3-t-ffhq-1024x1024.pkl ffhq
  gan-generate convert state_dict.pt mine --set conv_clamp=none
  gan-generate convert ffhq.pkl ffhq.pt --to rosinality
)";

  std::filesystem::path in;
  std::string_view target;  ///< empty for our own format; otherwise `files.folder` names the file to write
  jobs::OutputOptions files;
  convert::Overrides overrides;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
