// What is done to a picture. No torch header, so that the command line can fill it in.
#pragma once

#include <filesystem>
#include <optional>

#include "imaging/geometry.h"

namespace gan::restore {

inline constexpr imaging::Size kFaceSize{512, 512};

enum class Task { kRestore, kColorize, kInpaint };
enum class Gray { kAuto, kOn, kOff };

struct Settings {
  Task task = Task::kRestore;
  std::filesystem::path mask;  ///< for kInpaint: light where the holes are. Without it, the holes are what is white
  bool compare = false;

  // The rest is for kRestore.
  double fidelity = 0.5;
  bool aligned = false;
  Gray gray = Gray::kAuto;

  // The settings from here on are for whole photos.
  bool mobile_detector = false;
  int detection_size = 640;  ///< the shorter side of what the detector sees
  double detection_threshold = 0.8;
  std::optional<int> max_faces;
  bool centre_only = false;
  bool detect_only = false;
  int upscale = 2;
  bool upsample_background = false, upsample_faces = false;
  int tile = 400;  ///< of the upsampler; 0 for none
  bool draw_boxes = false;
  bool keep_faces = true;  ///< whether a RestoredImage has the pictures of each face

  bool whole_photos() const { return task == Task::kRestore && !aligned; }
  double fidelity_of_task() const { return task == Task::kRestore ? fidelity : task == Task::kInpaint ? 1 : 0; }
};

}  // namespace gan::restore
