// What is done to a picture. No torch header, so that the command line can fill it in.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "imaging/geometry.h"
#include "media/picture.h"
#include "pipelines/upscale/weights.h"

namespace gan::restore {

inline constexpr imaging::Size kFaceSize{512, 512};
inline constexpr int kLargestDetectionSize = 16384;

enum class Task { kRestore, kColorize, kInpaint, kUpscale };
enum class Gray { kAuto, kOn, kOff };

struct Settings {
  Task task = Task::kRestore;
  std::filesystem::path mask;  ///< for kInpaint: light where the holes are. Without it, the holes are what is white
  bool compare = false;
  media::MetadataKept metadata = media::MetadataKept::kBasic;
  double outscale = 4;  ///< for kUpscale: the result's size, in sizes of the input

  // For kUpscale, and for a whole photo whose background or faces are upsampled.
  upscale::Choice upscaler{};  ///< without a name it is Real-ESRGAN x2
  int tile = 400;              ///< 0 for none

  // The rest is for kRestore.
  std::vector<double> fidelities{0.5};  ///< each gives a result
  double blend = 1;                     ///< from 0, the input, to 1, the restored face
  bool aligned = false;
  Gray gray = Gray::kAuto;

  // The settings from here on are for whole photos.
  bool mobile_detector = false;
  int detection_size = 640;  ///< the shorter side of what the detector sees
  double detection_threshold = 0.8;
  bool turn = true;       ///< whether a photo may lie sideways or upside down
  std::set<int> faces{};  ///< the numbers of those that are wanted; if empty, all are
  int min_face = 0;       ///< the shorter side of a face's box, in pixels of the input
  std::optional<int> max_faces;
  bool centre_only = false;
  bool detect_only = false;
  int upscale = 2;
  bool upsample_background = false, upsample_faces = false;
  bool draw_boxes = false;
  bool keep_faces = true;  ///< whether a RestoredImage has the pictures of each face
  bool video = false;      ///< the pictures are one video's frames, in their order
  bool smooth = true;      ///< whether those frames' faces are steadied

  bool whole_photos() const { return task == Task::kRestore && !aligned; }
  bool shows_numbers() const { return detect_only && draw_boxes; }
  /// How many results each input gives.
  size_t results() const { return task == Task::kRestore && !detect_only ? fidelities.size() : 1; }
  bool needs_upscaler() const {
    return task == Task::kUpscale || (whole_photos() && !detect_only && (upsample_background || upsample_faces));
  }
  /// The size of what is made of a photo, for a task that takes photos of any size.
  imaging::Size result_size(imaging::Size photo) const {
    const double factor = task == Task::kUpscale ? outscale : upscale;
    const auto scaled = [&](int64_t side) {
      return std::max<int64_t>(1, static_cast<int64_t>(static_cast<double>(side) * factor));
    };
    return {scaled(photo.width), scaled(photo.height)};
  }
  std::vector<double> fidelities_of_task() const {
    return task == Task::kRestore ? fidelities : std::vector{task == Task::kInpaint ? 1.0 : 0.0};
  }
};

}  // namespace gan::restore
