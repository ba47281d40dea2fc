#pragma once

#include "cli/command.h"
#include "cli/common_flags.h"
#include "pipelines/generate/images.h"

namespace gan::cli {

/// `gan-generate [flags]`: seeds, latents or jobs to picture files, or the time that takes.
struct RenderCommand : Command {
  static constexpr const char* kSummary =
      "Renders pictures from a StyleGAN2 or StyleGAN3 model, on an NVIDIA GPU or on the CPU.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate --seed 42 --truncation 0.7
  gan-generate --network stylegan3-r-afhqv2-512x512.pkl --seeds 0-99 --outdir animals
  gan-generate --seeds 0-49999 --shard 0/4 --resume
  gan-generate --seed 7 --direction age.npy --strength -3,0,3 --grid 3x1
  gan-generate --seeds 0-999 --thumbnail 128 --labels
  gan-generate --from out/seed0007.png --variations 9 --outdir near
  gan-generate --seed 7 --upscaler RealESRGAN_x4plus -o print.png
  gan-generate --jobs pictures.jsonl --json
  gan-generate --network random:stylegan3-t-1024 --benchmark=layers
)";

  generate::ImagesJob job;
  std::filesystem::path jobs_file;  ///< "-" for standard input
  bool outdir_is_idle = false;
  Timing timing;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
