#include "pipelines/project/target.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/tensor.h>

#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "imaging/masks.h"
#include "imaging/resize.h"
#include "imaging/warp.h"
#include "media/read_picture.h"
#include "pipelines/restore/face_finder.h"

namespace gan::project {
namespace {

using imaging::Size;

at::Tensor on_device(const media::Picture& picture, int channels, at::Device device) {
  media::Picture converted = media::in_channels(picture, channels);
  return at::from_blob(converted.samples.data(), {picture.height, picture.width, channels}, at::kByte)
      .to(device, at::kByte, false, /*copy=*/true);
}

/// The largest part in the middle of a picture that has the proportions of `size`, resized to that.
at::Tensor fitted(const at::Tensor& picture, Size size) {
  const auto [width, height] = imaging::size_of(picture);
  const Size part{std::clamp<int64_t>(height * size.width / size.height, 1, width),
                  std::clamp<int64_t>(width * size.height / size.width, 1, height)};
  return imaging::resize_antialiased(
      imaging::part_of(picture, {(width - part.width) / 2, (height - part.height) / 2, part}), size);
}

/// The margins by which a picture is extended along one axis.
struct Extension {
  int64_t before, after;

  at::Tensor reflected(const at::Tensor& picture, int64_t axis) const {
    std::vector<int64_t> indices(before + picture.size(axis) + after);
    for (int64_t i = 0; i < std::ssize(indices); ++i) indices[i] = imaging::mirrored(i - before, picture.size(axis));
    return picture.index_select(axis, at::tensor(indices).to(picture.device()));
  }

  /// Rises from 0 at the picture's own edges to 1 at the new ones, and is negative within.
  at::Tensor depth(const at::Tensor& extended, int64_t axis) const {
    const at::Tensor places = at::arange(extended.size(axis), extended.options());
    return places.div(before).minimum(places.flip(0).div(after)).neg().add(1);
  }
};

at::Tensor extended(const at::Tensor& photo, Extension across, Extension down, double square_side) {
  at::Tensor picture = down.reflected(across.reflected(photo, 1), 0).to(at::kFloat);
  const at::Tensor depth = across.depth(picture, 1).view({1, -1, 1}).maximum(down.depth(picture, 0).view({-1, 1, 1}));
  const double sigma = std::max(square_side / 50, 0.25);
  const at::Tensor blurred = imaging::blur(picture, 2 * std::llround(4 * sigma) + 1, sigma);
  picture = picture.lerp(blurred, depth.mul(3).add(1).clamp(0, 1));
  const at::Tensor median = std::get<0>(picture.flatten(0, 1).cpu().median(0)).to(picture.device());
  return imaging::rounded(picture.lerp(median, depth.clamp(0, 1)), at::kByte);
}

imaging::FivePoints largest_face(const std::filesystem::path& file, const at::Tensor& rgb,
                                 const restore::Networks& detector) {
  std::vector<restore::Detection> faces;
  try {
    faces = restore::find_faces(detector, rgb, {});
  } catch (const UserError& error) {
    throw UserError(concat(file.string(), ": ", error.what()));
  }
  if (faces.empty())
    throw UserError(file.string() + ": --align finds no face in it. Crop it by hand, and leave --align out.");
  if (faces.size() > 1)
    log::info(concat(file.string(), ": of its ", faces.size(), " faces, the largest is projected."));
  return std::ranges::max(faces, {},
                          [](const restore::Detection& face) { return std::abs(face.bottom_right - face.top_left); })
      .landmarks;
}

}  // namespace

Square ffhq_square(const imaging::FivePoints& landmarks) {
  const auto& [left_eye, right_eye, nose, left_corner, right_corner] = landmarks;
  const imaging::Point between_eyes = (left_eye + right_eye) / 2.0, across = right_eye - left_eye;
  const imaging::Point to_mouth = (left_corner + right_corner) / 2.0 - between_eyes;
  const double angle = std::arg(across - imaging::Point(0, 1) * to_mouth);
  return {between_eyes + 0.1 * to_mouth, std::polar(std::max(2 * std::abs(across), 1.8 * std::abs(to_mouth)), angle)};
}

at::Tensor crop_square(at::Tensor photo, Square square, int64_t side) {
  constexpr int64_t kOversampling = 4;
  if (const double shrink = std::floor(std::abs(square.half) / static_cast<double>(side)); shrink > 1) {
    const auto shrunk = [&](int64_t axis) { return std::max<int64_t>(std::llround(photo.size(axis) / shrink), 1); };
    const Size size{shrunk(1), shrunk(0)};
    const auto moved = [&](double place, int64_t to, int64_t axis) {
      return (place + 0.5) * to / photo.size(axis) - 0.5;
    };
    square = {{moved(square.centre.real(), size.width, 1), moved(square.centre.imag(), size.height, 0)},
              square.half / shrink};
    photo = imaging::resize_antialiased(photo, size);
  }

  // The photo is cut to the square's bounding box with a border, and extended if that overhangs it.
  const double square_side = 2 * std::abs(square.half),
               reach = std::abs(square.half.real()) + std::abs(square.half.imag());
  const int64_t border = std::max<int64_t>(std::llround(square_side / 10), 3);
  std::array<Extension, 2> overhangs{};
  for (const int axis : {0, 1}) {
    const double centre = axis == 0 ? square.centre.imag() : square.centre.real();
    const int64_t first = static_cast<int64_t>(std::floor(centre - reach)) - border,
                  end = static_cast<int64_t>(std::ceil(centre + reach)) + border;
    const int64_t start = std::clamp<int64_t>(first, 0, photo.size(axis) - 1);
    overhangs[axis] = {start - first, end - photo.size(axis)};
    photo = photo.slice(axis, start, std::max(end, start + 1));
    square.centre -= axis == 0 ? imaging::Point(0, start) : imaging::Point(start, 0);
  }
  auto& [down, across] = overhangs;
  if (std::max({down.before, down.after, across.before, across.after, int64_t{0}}) > border - 4) {
    const int64_t least = std::max<int64_t>(std::llround(0.3 * square_side), 1);
    for (int64_t* margin : {&down.before, &down.after, &across.before, &across.after})
      *margin = std::max(*margin, least);
    photo = extended(photo, across, down, square_side);
    square.centre += imaging::Point(across.before, down.before);
  }

  const int64_t fine = kOversampling * side;
  const imaging::Point factor = static_cast<double>(fine) / (2.0 * square.half);
  const imaging::Similarity move{factor,
                                 imaging::Point(1, 1) * (static_cast<double>(fine - 1) / 2) - factor * square.centre};
  return imaging::resize_antialiased(imaging::warp(photo.contiguous(), move, {0, 0, {fine, fine}}), {side, side});
}

at::Tensor read_target(const std::filesystem::path& file, const weights::PictureShape& shape, at::Device device,
                       const restore::Networks* detector) {
  return make_target(media::read_picture(file), file, shape, device, detector);
}

at::Tensor make_target(const media::Picture& picture, const std::filesystem::path& file,
                       const weights::PictureShape& shape, at::Device device, const restore::Networks* detector) {
  at::Tensor pixels = on_device(picture, static_cast<int>(shape.channels), device);
  if (detector != nullptr) {
    const at::Tensor rgb = shape.channels == 3 ? pixels : on_device(picture, 3, device);
    pixels = crop_square(pixels, ffhq_square(largest_face(file, rgb, *detector)), std::max(shape.width, shape.height));
  }
  return fitted(pixels, {shape.width, shape.height}).cpu().contiguous();
}

}  // namespace gan::project
