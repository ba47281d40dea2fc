#include "pipelines/restore/alignment.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "imaging/resize.h"
#include "imaging/warp.h"
#include "media/picture.h"
#include "pipelines/restore/settings.h"

namespace gan::pipelines::restore {
namespace {

constexpr int64_t kSmallestFace = 16;

}  // namespace

WorkingPicture::WorkingPicture(const at::Tensor& photo)
    : can_hold_a_face(std::min(photo.size(0), photo.size(1)) >= kSmallestFace), original(photo), pixels(photo) {
  const auto [width, height] = imaging::size_of(photo);
  if (!can_hold_a_face || std::min(width, height) >= kFaceSize.width) return;
  enlargement = static_cast<double>(kFaceSize.width) / std::min(width, height);
  const imaging::Size size{std::llrint(enlargement * width), std::llrint(enlargement * height)};
  if (size.area() > media::kMaxPixels) {
    throw UserError(concat("at ", width, "x", height, " it is too narrow to look for faces in. Cut it into pieces."));
  }
  pixels = imaging::resize_linear(photo, size, 1 / enlargement);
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

}  // namespace gan::pipelines::restore
