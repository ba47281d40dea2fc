#include "pipelines/restore/numbered_photo.h"

#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cmath>

#include "imaging/pixels.h"
#include "media/label.h"

namespace gan::restore {
namespace {

constexpr int kLabelHeight = 12;

/// The number in white on black, as [height,width,1].
at::Tensor number_label(int number, int64_t scale) {
  constexpr int kRoom = 80;
  constexpr uint8_t kUntouched = 128;
  media::Picture label{kRoom, kLabelHeight, 1, 8, std::vector(size_t{kRoom} * kLabelHeight, kUntouched)};
  media::draw_label(label, {std::to_string(number)});
  const int64_t width = std::ranges::find(label.samples, kUntouched) - label.samples.begin();
  const at::Tensor drawn = at::from_blob(label.samples.data(), {kLabelHeight, kRoom, 1}, at::kByte).slice(1, 0, width);
  return drawn.repeat_interleave(scale, 0).repeat_interleave(scale, 1);
}

/// The part of a face's box that lies in the photo.
imaging::Region box_within(imaging::Size photo, const Detection& face) {
  const auto within = [](double position, int64_t length) {
    return std::llround(std::fmin(std::fmax(position, 0), length));
  };
  const int64_t left = within(face.top_left.real(), photo.width);
  const int64_t top = within(face.top_left.imag(), photo.height);
  return {left,
          top,
          {within(face.bottom_right.real(), photo.width) - left, within(face.bottom_right.imag(), photo.height) - top}};
}

void draw_frame(const at::Tensor& box, int64_t thickness) {
  for (const int axis : {0, 1}) {
    for (const at::Tensor& edge : {box.slice(axis, 0, thickness), box.slice(axis, -thickness)}) {
      edge.zero_().select(2, 1).fill_(255);
    }
  }
}

}  // namespace

at::Tensor numbered_photo(const at::Tensor& photo, const std::vector<Detection>& faces, int turn) {
  constexpr int64_t kScreenSide = 600;  // The marks can be read when the photo's shorter side is shown at this size.
  at::Tensor canvas = photo.cpu().clone(at::MemoryFormat::Contiguous);
  const imaging::Size size = imaging::size_of(canvas);
  const int64_t thickness = 1 + (std::min(size.width, size.height) + kScreenSide / 2) / kScreenSide;
  for (const Detection& face : faces) draw_frame(imaging::part_of(canvas, box_within(size, face)), thickness);
  for (const Detection& face : faces) {
    const imaging::Region box = box_within(size, face);
    const int64_t scale = std::max(thickness, std::min(box.size.width, box.size.height) / kLabelHeight / 4 + 1);
    const at::Tensor label = number_label(face.number, scale).rot90(-turn);
    const imaging::Size shown{std::min(label.size(1), size.width), std::min(label.size(0), size.height)};
    const imaging::Region place{std::min(box.left, size.width - shown.width),
                                std::max<int64_t>(box.top - shown.height, 0), shown};
    imaging::part_of(canvas, place).copy_(imaging::part_of(label, {0, 0, shown}));
  }
  return canvas;
}

}  // namespace gan::restore
