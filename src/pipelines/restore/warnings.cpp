#include "pipelines/restore/warnings.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "pipelines/restore/gray.h"

namespace gan::restore {
namespace {

Warning no_faces(int64_t too_small, const Settings& settings) {
  constexpr double kLowThreshold = 0.5;
  if (too_small > 0) {
    return {kNoFaces, concat("0 faces, since --min-face leaves out ", too_small, "."), {"a smaller --min-face"}};
  }
  Warning warning{kNoFaces, "0 faces were found.", {}};
  if (!settings.turn) warning.cures.emplace_back("--turn auto");
  warning.cures.push_back(concat("--detection-size ", std::min(2 * settings.detection_size, kLargestDetectionSize)));
  if (settings.detection_threshold > kLowThreshold) {
    warning.cures.push_back(concat("--detection-threshold ", kLowThreshold));
  }
  return warning;
}

/// The side of the square that a face's crop shows, in pixels of the input.
int64_t span_of(const AlignedDetection& face, const WorkingPicture& working) {
  return std::llround(kFaceSize.width / std::abs(face.to_crop.factor) / working.enlargement);
}

}  // namespace

void warn_of_faces(const FoundFaces& faces, const Settings& settings, std::vector<Warning>& warnings) {
  constexpr int64_t kLargeSpan = kFaceSize.width * 3 / 2;
  std::set<int> missing = settings.faces;
  for (const AlignedDetection& face : faces.chosen) missing.erase(face.found.number);
  // A photo's faces are numbered from 0, so a lower number than their count was left out by another flag.
  if (!settings.video) std::erase_if(missing, [&](int number) { return number < faces.found; });
  if (faces.found > 0 && !missing.empty()) {
    warnings.push_back({kMissingFace,
                        concat("--faces names ", *missing.begin(), ", which is not among its faces."),
                        {"--detect-only --draw-box"}});
  } else if (faces.chosen.empty()) {
    warnings.push_back(no_faces(faces.found, settings));
  }

  const auto span = [&](const AlignedDetection& face) { return span_of(face, faces.working); };
  const auto largest = std::ranges::max_element(faces.chosen, {}, span);
  if (largest == faces.chosen.end() || span(*largest) <= kLargeSpan) return;
  Warning large{"large_face",
                concat("face ", largest->found.number, " spans ", span(*largest),
                       " pixels and is restored at 512, so it comes back softer."),
                {settings.blend > 0.5 ? "--blend 0.5" : "a smaller --blend"}};
  if (!settings.upsample_faces && settings.upscale > 1) large.cures.emplace_back("--face-upsample");
  warnings.push_back(std::move(large));
}

void warn_of_sepia(const at::Tensor& picture, const Settings& settings, std::vector<Warning>& warnings) {
  if (settings.gray != Gray::kAuto || !has_one_tone(picture) || counts_as_gray(picture, Gray::kAuto)) return;
  warnings.push_back({"sepia",
                      "it looks sepia or tinted, too strongly for --gray auto, so its faces may come back in colour.",
                      {"--gray on"}});
}

}  // namespace gan::restore
