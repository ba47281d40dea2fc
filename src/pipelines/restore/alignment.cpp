#include "pipelines/restore/alignment.h"

#include <algorithm>
#include <cmath>

#include "imaging/resize.h"
#include "imaging/warp.h"

namespace gan::restore {
namespace {

constexpr int64_t kSmallestFace = 16;

}  // namespace

double scale_to_side(imaging::Size size, int64_t side) {
  constexpr double kMostSquares = 16;
  const double most = std::max(1.0, side * std::sqrt(kMostSquares / static_cast<double>(size.area())));
  return std::min(static_cast<double>(side) / std::min(size.width, size.height), most);
}

WorkingPicture::WorkingPicture(const at::Tensor& photo, int quarter_turns, int64_t least_side)
    : can_hold_a_face(std::min(photo.size(0), photo.size(1)) >= kSmallestFace),
      turn(quarter_turns),
      original(photo),
      pixels(turn == 0 ? photo : photo.rot90(turn).contiguous()) {
  const auto [width, height] = imaging::size_of(pixels);
  if (!can_hold_a_face || std::min(width, height) >= least_side) return;
  enlargement = scale_to_side({width, height}, least_side);
  const imaging::Size size{std::llrint(enlargement * width), std::llrint(enlargement * height)};
  pixels = imaging::resize_linear(pixels, size, 1 / enlargement);
}

imaging::Similarity WorkingPicture::to_photo() const {
  return imaging::Similarity{1 / enlargement, 0}.then(imaging::Similarity::unturning(imaging::size_of(original), turn));
}

std::optional<imaging::Similarity> alignment(const imaging::FivePoints& landmarks) {
  constexpr imaging::FivePoints kInCrop{{{192.98138, 239.94708},
                                         {318.90277, 240.1936},
                                         {256.63416, 314.01935},
                                         {201.26117, 371.41043},
                                         {313.08905, 371.15118}}};
  return imaging::fit_similarity(landmarks, kInCrop);
}

at::Tensor cut_crop(const at::Tensor& picture, const imaging::Similarity& to_crop) {
  return imaging::warp(picture, to_crop, {0, 0, kFaceSize}, {132, 133, 135});
}

}  // namespace gan::restore
