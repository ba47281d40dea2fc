#include "pipelines/restore/face_finder.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "imaging/resize.h"
#include "pipelines/restore/detection.h"
#include "pipelines/restore/turns.h"

namespace gan::restore {
namespace {

/// Drops the faces that the settings leave out. The others keep their numbers.
void choose(std::vector<AlignedDetection>& faces, const WorkingPicture& working, const Settings& settings) {
  std::erase_if(faces, [&](const AlignedDetection& face) {
    const imaging::Point sides = face.found.sides() / working.enlargement;
    return std::min(sides.real(), sides.imag()) < settings.min_face ||
           (!settings.faces.empty() && !settings.faces.contains(face.found.number));
  });
  if (settings.centre_only && !faces.empty()) {
    const imaging::Point centre = imaging::Point(working.pixels.size(1), working.pixels.size(0)) / 2.0;
    faces = {std::ranges::min(faces, {},
                              [&](const AlignedDetection& face) { return std::abs(face.found.centre() - centre); })};
    faces.front().found.number = 0;  // CodeFormer's scripts name its files so.
  }
  if (settings.max_faces && std::ssize(faces) > *settings.max_faces) faces.resize(*settings.max_faces);
}

}  // namespace

/// One pass of the detector over the photo in one turn.
struct FaceFinder::Search {
  WorkingPicture working;
  at::Tensor seen{};                    ///< the working picture at the detection size
  std::vector<Detection> candidates{};  ///< in pixels of `seen`, with the faint ones
  std::vector<AlignedDetection> faces{};
};

FaceFinder::Search FaceFinder::search(const at::Tensor& photo, int turn) const {
  constexpr double kLeastEyeDistance = 5;
  Search result{WorkingPicture(photo, turn, least_side_)};
  if (!result.working.can_hold_a_face) return result;
  const at::Tensor& picture = result.working.pixels;
  const auto [width, height] = imaging::size_of(picture);
  const double scale = scale_to_side({width, height}, settings_.detection_size);
  const imaging::Size seen{static_cast<int64_t>(scale * width), static_cast<int64_t>(scale * height)};
  if (seen.area() > media::kMaxPixels) {
    throw UserError(concat("the detector would see it at ", seen.width, "x", seen.height, ", which is over ",
                           media::kMaxPixels / 1'000'000, " megapixels. Use a smaller --detection-size."));
  }
  result.seen = scale < 1 ? imaging::resize_area(picture, seen) : imaging::resize_linear(picture, seen);
  result.candidates = detect(networks_, result.seen, settings_.detection_threshold);

  for (const Detection& candidate : result.candidates) {
    if (candidate.score <= static_cast<float>(settings_.detection_threshold)) break;
    Detection face = candidate.moved({1 / scale, 0});
    face.number = static_cast<int>(result.faces.size());
    if (std::abs(face.landmarks[0] - face.landmarks[1]) < kLeastEyeDistance) continue;
    // Landmarks that lie in one spot give no alignment, and are no face.
    if (const auto to_crop = alignment(face.landmarks)) result.faces.push_back({face, *to_crop});
  }
  return result;
}

FaceFinder::Search FaceFinder::search_upright(const at::Tensor& photo) const {
  // A video keeps its turn, which is checked only now and then, and when faces come into an empty scene.
  constexpr int kFramesBetweenChecks = 24;
  Search first = search(photo, turn_);
  const bool is_due = frames_ % kFramesBetweenChecks == 0 || (!had_faces_ && !first.faces.empty());
  if (!settings_.turn || !is_due || !first.working.can_hold_a_face) return first;
  const int turn = likely_turn(networks_, first.seen, first.candidates);
  if (turn == 0) return first;
  Search second = search(photo, (turn_ + turn) % 4);
  const bool is_better = !second.faces.empty() && evidence_of(second.candidates) > evidence_of(first.candidates);
  return is_better ? std::move(second) : std::move(first);
}

void FaceFinder::follow(std::vector<AlignedDetection>& faces, int turn) {
  ++frames_;
  had_faces_ = !faces.empty();
  if (std::exchange(turn_, turn) != turn) tracker_ = {};
  const std::vector<AlignedDetection> followed = tracker_.follow(faces);
  // A number that the user sees or gives stays with its face. Otherwise the files of each frame go by score.
  const bool keeps_numbers = !settings_.faces.empty() || settings_.shows_numbers();
  for (size_t i = 0; i < faces.size(); ++i) {
    const int number = (keeps_numbers ? followed[i] : faces[i]).found.number;
    if (settings_.smooth) faces[i] = followed[i];
    faces[i].found.number = number;
  }
}

FoundFaces FaceFinder::find(const at::Tensor& photo) {
  Search upright = search_upright(photo);
  if (settings_.video) follow(upright.faces, upright.working.turn);
  const int64_t found = std::ssize(upright.faces);
  choose(upright.faces, upright.working, settings_);
  return {std::move(upright.working), std::move(upright.faces), found};
}

std::vector<Detection> find_faces(const Networks& networks, const at::Tensor& picture, const Settings& settings) {
  const FoundFaces faces = FaceFinder(networks, settings, /*least_side=*/0).find(picture);
  std::vector<Detection> in_picture;
  in_picture.reserve(faces.chosen.size());
  for (const AlignedDetection& face : faces.chosen) in_picture.push_back(face.found.moved(faces.working.to_photo()));
  return in_picture;
}

}  // namespace gan::restore
