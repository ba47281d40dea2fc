#pragma once

#include "cli/common_flags.h"
#include "pipelines/generate/images.h"

namespace gan::cli {

/// `gan-generate [flags]`: seeds, latents or jobs to picture files, or the time that takes.
struct RenderCommand {
  static constexpr const char* kName = "gan-generate";
  static constexpr const char* kSummary =
      "Renders pictures from a StyleGAN2 or StyleGAN3 model, on an NVIDIA GPU or on the CPU.";
  static constexpr const char* kEpilogue = R"(Other commands, each with its own --help:
  gan-generate video              Render a looping interpolation
  gan-generate mix                Render a style-mixing grid
  gan-generate restore            Restore the faces in photos or a video with CodeFormer
  gan-generate colorize           Give colour to aligned faces
  gan-generate inpaint            Fill holes in aligned faces
  gan-generate convert IN OUTDIR  Write a checkpoint as model.json and model.safetensors
  gan-generate info [MODEL]       Describe a model, a picture, or this build and its devices
  gan-generate models [pull]      List the official models, or download some

Examples:
  gan-generate --seed 42 --truncation 0.7
  gan-generate --network stylegan3-r-afhqv2-512x512.pkl --seeds 0-99 --outdir animals
  gan-generate --seeds 0-49999 --shard 0/4 --resume
  gan-generate --seed 7 --direction age.npy --strength -3,0,3 --grid 3x1
  gan-generate --jobs pictures.jsonl --json
  gan-generate --network random:stylegan3-t-1024 --benchmark=layers
)";

  pipelines::ImagesJob job;
  std::filesystem::path jobs_file;  ///< "-" for standard input
  Timing timing;
  Reporting reporting;

  void declare(Flags& flags);
  int run() const;
};

}  // namespace gan::cli
