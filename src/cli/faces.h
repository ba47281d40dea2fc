#pragma once

#include "cli/command.h"
#include "cli/common_flags.h"
#include "pipelines/restore/job.h"

namespace gan::cli {

/// What `restore`, `colorize`, `inpaint` and `upscale` share. Their flags include those of CodeFormer's three scripts.
struct FacesCommand : Command {
  restore::Job job;
  Timing timing;
  Reporting reporting;

  int run() const override;

 protected:
  void declare_files(Flags& flags, const std::string& default_input);
  void declare_running(Flags& flags);

 private:
  bool has_operand_ = false;
};

struct RestoreCommand : FacesCommand {
  static constexpr const char* kSummary = "Restores the faces in photos and videos with CodeFormer.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate restore scans phone clip.mov -o restored
  gan-generate restore class.jpg --detect-only --draw-box
  gan-generate restore class.jpg --faces 0,2 -w 0.3,0.7 --compare
  gan-generate restore -i class.jpg -w 0.7 -s 1 --detection-size 2000 --compare
  gan-generate restore -i wedding.mp4 -w 1 --bg-upsampler realesrgan
)";

  void declare(Flags& flags) override;
  int run() const override;
};

struct ColorizeCommand : FacesCommand {
  static constexpr const char* kSummary = "Gives colour to aligned 512x512 faces with CodeFormer.";
  static constexpr const char* kEpilogue = R"(Example:
  gan-generate restore -i photos -o found --detect-only
  gan-generate colorize -i found/cropped_faces -o coloured
)";

  void declare(Flags& flags) override;
};

struct InpaintCommand : FacesCommand {
  static constexpr const char* kSummary = "Fills holes in aligned 512x512 faces with CodeFormer.";
  static constexpr const char* kEpilogue = R"(Example:
  gan-generate inpaint -i face.png --mask scratches.png -o mended
)";

  void declare(Flags& flags) override;
};

struct UpscaleCommand : FacesCommand {
  static constexpr const char* kSummary = "Enlarges pictures or a video with Real-ESRGAN.";
  static constexpr const char* kEpilogue = R"(Examples:
  gan-generate upscale -i out/seed0007.png -o prints
  gan-generate upscale -i scans -o large -s 2 --upscaler realesr-general-x4v3 --denoise 0.2
  gan-generate upscale -i loop.mp4 -o large --upscaler realesr-animevideov3 --codec prores
)";

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
