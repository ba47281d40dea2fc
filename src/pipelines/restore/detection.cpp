#include "pipelines/restore/detection.h"

#include <algorithm>
#include <cmath>

#include "imaging/pixels.h"
#include "weights/fixed/face_plans.h"

namespace gan::restore {
namespace {

using imaging::Point;
using imaging::Region;
using imaging::Size;
namespace plan = weights::retinaface;

struct Anchor {
  Point centre;
  double side;
};

Anchor anchor_at(int64_t index, Size picture) {
  int level = 0;
  const auto cells = [&](int64_t pixels) { return (pixels + plan::kStrides.at(level) - 1) / plan::kStrides.at(level); };
  const auto count = [&] { return cells(picture.width) * cells(picture.height) * plan::kAnchors; };
  for (; index >= count(); ++level) index -= count();
  const auto [row, column] = std::div(index / plan::kAnchors, cells(picture.width));
  return {Point(column + 0.5, row + 0.5) * static_cast<double>(plan::kStrides[level]),
          plan::kAnchorSides[level][index % plan::kAnchors]};
}

Detection decode(const float* values, const Anchor& anchor) {
  const auto point = [&](size_t i) { return anchor.centre + 0.1 * anchor.side * Point(values[i], values[i + 1]); };
  const Point half = Point(std::exp(0.2 * values[2]), std::exp(0.2 * values[3])) * (anchor.side / 2);
  Detection face{point(0) - half, point(0) + half, values[4]};
  for (size_t i = 0; i < face.landmarks.size(); ++i) face.landmarks[i] = point(5 + 2 * i);
  return face;
}

/// Marks the anchors whose scores pass the threshold, and the best few of those that are too faint for it.
at::Tensor is_candidate(const at::Tensor& scores, double threshold) {
  constexpr double kFaintest = 0.03;
  constexpr int64_t kMostFaint = 64;  // anchors, of which one face may take dozens
  const at::Tensor last_faint = std::get<0>(scores.topk(std::min(kMostFaint, scores.size(0))))[-1];
  return scores.gt(last_faint.clamp(std::min(kFaintest, threshold), threshold));
}

/// Adds the candidates whose anchors lie in `core`. The network also sees `margin` more pixels on every side.
void search(const Networks& networks, const at::Tensor& picture, const Region& core, int64_t margin, double threshold,
            std::vector<Detection>& candidates) {
  const int64_t left = std::max<int64_t>(core.left - margin, 0);
  const int64_t top = std::max<int64_t>(core.top - margin, 0);
  const int64_t right = core.left + core.size.width;
  const int64_t bottom = core.top + core.size.height;
  const Size window{std::min(right + margin, picture.size(1)) - left, std::min(bottom + margin, picture.size(0)) - top};
  const at::Tensor rows = networks.detect(imaging::part_of(picture, {left, top, window}).unsqueeze(0))[0];
  require_finite(rows, "detector");

  const at::Tensor chosen = is_candidate(rows.select(1, 4), threshold).nonzero().flatten();
  const at::Tensor values = rows.index_select(0, chosen).cpu();
  const at::Tensor indices = chosen.cpu();
  for (int64_t i = 0; i < indices.size(0); ++i) {
    Anchor anchor = anchor_at(indices[i].item<int64_t>(), window);
    anchor.centre += Point(left, top);
    const double x = anchor.centre.real();
    const double y = anchor.centre.imag();
    if (x >= core.left && x < right && y >= core.top && y < bottom) {
      candidates.push_back(decode(values[i].const_data_ptr<float>(), anchor));
    }
  }
}

double area(Point top_left, Point bottom_right) {
  const Point sides = bottom_right - top_left;
  return std::max(sides.real(), 0.0) * std::max(sides.imag(), 0.0);
}

double intersection_over_union(const Detection& a, const Detection& b) {
  const double shared = area(
      {std::max(a.top_left.real(), b.top_left.real()), std::max(a.top_left.imag(), b.top_left.imag())},
      {std::min(a.bottom_right.real(), b.bottom_right.real()), std::min(a.bottom_right.imag(), b.bottom_right.imag())});
  return shared / (area(a.top_left, a.bottom_right) + area(b.top_left, b.bottom_right) - shared);
}

/// Non-maximum suppression: drops each candidate that overlaps a better one.
std::vector<Detection> nms(std::vector<Detection> candidates) {
  constexpr double kMostOverlap = 0.4;
  std::ranges::stable_sort(candidates, std::greater(), &Detection::score);
  std::vector<Detection> kept;
  for (const Detection& candidate : candidates) {
    const auto hides = [&](const Detection& better) {
      return intersection_over_union(better, candidate) > kMostOverlap;
    };
    if (std::ranges::none_of(kept, hides)) kept.push_back(candidate);
  }
  return kept;
}

}  // namespace

std::vector<Detection> detect(const Networks& networks, const at::Tensor& picture, double threshold,
                              int64_t most_pixels) {
  // Both are multiples of the largest stride, so a tile's anchors are those of the whole picture.
  constexpr int64_t kTile = 1280;
  constexpr int64_t kMargin = 384;
  const Size size = imaging::size_of(picture);
  const int64_t tile = size.area() > most_pixels ? kTile : std::max(size.width, size.height) + plan::kStrides.back();
  std::vector<Detection> candidates;
  for (int64_t top = 0; top < size.height; top += tile) {
    for (int64_t left = 0; left < size.width; left += tile) {
      search(networks, picture, {left, top, {tile, tile}}, kMargin, threshold, candidates);
    }
  }
  return nms(std::move(candidates));
}

}  // namespace gan::restore
