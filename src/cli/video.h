#pragma once

#include "cli/command.h"
#include "cli/common_flags.h"
#include "pipelines/generate/video.h"

namespace gan::cli {

/// `gan-generate video`. Its flags include those of NVIDIA's gen_video.py.
struct VideoCommand : Command {
  static constexpr const char* kSummary = "Renders a seamless loop through keyframes: seeds (default 0-3) or latents.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate video --seeds 0-7 --truncation 0.7 --output loop.mp4
  gan-generate video --seeds 0-31 --grid 4x2 --stabilize-video --output wall.webm
  gan-generate video --projected-w me.npz --projected-w you.npz --w-frames 30 --fps 25 --output us.gif
  gan-generate video --seeds 3,8,21 --duration 20 --hold 2 --easing in-out --size 1920x1080 --codec prores --audio a.wav
  gan-generate video --seed 7 --interpolation circle --output - | ffplay -
  gan-generate video --seeds 0-99 --output frames --shard 0/4 --resume
)";

  generate::VideoJob job;
  Timing timing;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
