#include "pipelines/restore/upsample.h"

#include <array>
#include <cmath>
#include <map>
#include <span>

#include "imaging/masks.h"
#include "imaging/resize.h"
#include "models/faces/rrdbnet.h"
#include "runtime/memory.h"

namespace gan::restore {
namespace {

int64_t even(int64_t size) { return size + size % 2; }

at::Tensor with_even_sides(const at::Tensor& picture) {
  const auto [width, height] = imaging::size_of(picture);
  if (width == even(width) && height == even(height)) return picture;
  at::Tensor padded = picture.new_empty({even(height), even(width), picture.size(2)});
  imaging::part_of(padded, {0, 0, {width, height}}).copy_(picture);
  for (const int axis : {0, 1}) {
    const int64_t size = picture.size(axis);
    if (size != even(size)) padded.select(axis, size).copy_(padded.select(axis, imaging::mirrored(size, size)).clone());
  }
  return padded;
}

/// A tile along one axis, in the picture's pixels.
struct Span {
  int64_t begin, end;          ///< with its margins
  int64_t own_begin, own_end;  ///< without them
  int64_t at = 0;              ///< where `begin` lies on its sheet

  int64_t sheet_end() const { return at + end - begin; }
};

/// Cuts an axis into tiles, and lays them in runs of at most `longest` pixels, with a gutter after each but the last.
std::vector<std::vector<Span>> runs_along(int64_t size, int64_t side, int64_t longest) {
  constexpr int64_t kMargin = 40, kGutter = 2;
  std::vector<std::vector<Span>> runs;
  for (int64_t first = 0; first < size; first += side) {
    Span span{std::max<int64_t>(first - kMargin, 0), std::min(first + side + kMargin, even(size)), first,
              std::min(first + side, size)};
    // What a gutter changes must stay within the margins on both its sides.
    if (!runs.empty() && std::min(first, size - first) >= models::RrdbNet::kReachOfHead) {
      span.at = runs.back().back().sheet_end() + kGutter;
    }
    if (span.sheet_end() > longest) span.at = 0;
    if (span.at == 0) runs.emplace_back();
    runs.back().push_back(span);
  }
  return runs;
}

/// Some tiles of a picture, side by side. A tile alone is too small to fill a GPU, and those at the edges differ in
/// size.
struct Sheet {
  at::Tensor picture, doubled;
  std::vector<Span> rows, columns;

  /// The height, the width and the channels, which include a mask if there are gutters.
  std::array<int64_t, 3> shape() const {
    return {rows.back().sheet_end(), columns.back().sheet_end(), rows.size() * columns.size() > 1 ? 4 : 3};
  }

  /// Copies the tiles onto a float32 sheet of zeros.
  void lay_out(const at::Tensor& sheet) const {
    for (const Span& y : rows) {
      for (const Span& x : columns) {
        const at::Tensor place = sheet.slice(0, y.at, y.sheet_end()).slice(1, x.at, x.sheet_end());
        place.slice(2, 0, 3).copy_(
            imaging::in_type(picture.slice(0, y.begin, y.end).slice(1, x.begin, x.end), at::kFloat));
        place.slice(2, 3).fill_(1);
      }
    }
  }

  /// Copies the network's result to the doubled picture, without the margins.
  void take(const at::Tensor& result) const {
    const at::Tensor pixels = imaging::in_type(result.slice(2, 0, 3), doubled.scalar_type());
    for (const Span& y : rows) {
      for (const Span& x : columns) {
        const at::Tensor place =
            doubled.slice(0, 2 * y.own_begin, 2 * y.own_end).slice(1, 2 * x.own_begin, 2 * x.own_end);
        place.copy_(imaging::part_of(
            pixels, {2 * (x.at + x.own_begin - x.begin), 2 * (y.at + y.own_begin - y.begin), imaging::size_of(place)}));
      }
    }
  }
};

void double_sheets(const Networks& networks, std::span<const Sheet> batch) {
  const auto [height, width, channels] = batch[0].shape();
  const at::Tensor sheets = batch[0].picture.new_zeros({std::ssize(batch), height, width, channels}, at::kFloat);
  for (int64_t i = 0; i < std::ssize(batch); ++i) batch[i].lay_out(sheets[i]);
  const at::Tensor results = networks.upsample(sheets);
  require_finite(results, "upsampler");
  for (int64_t i = 0; i < std::ssize(batch); ++i) batch[i].take(results[i]);
}

/// The most pixels in one call of the network, unless a single tile has more. They take less memory than a batch of
/// faces does. Where faces go one at a time, so do tiles.
int64_t pixels_at_once(const Networks& networks) {
  constexpr int kMostFaces = 8;
  constexpr int64_t kPixelsForAFace = 160'000;
  return networks.batch == 1 ? 0 : std::min(networks.batch, kMostFaces) * kPixelsForAFace;
}

std::vector<at::Tensor> doubled_pictures(const Networks& networks, const std::vector<at::Tensor>& pictures,
                                         int64_t tile, int64_t most_pixels) {
  std::map<std::array<int64_t, 3>, std::vector<Sheet>> by_shape;
  std::vector<at::Tensor> results;
  for (const at::Tensor& picture : pictures) {
    const auto [width, height] = imaging::size_of(picture);
    const at::Tensor padded = with_even_sides(picture);
    const int64_t side = even(tile > 0 ? tile : std::max(width, height));
    results.push_back(picture.new_empty({2 * height, 2 * width, 3}));
    for (const std::vector<Span>& rows : runs_along(height, side, static_cast<int64_t>(std::sqrt(most_pixels)))) {
      for (const std::vector<Span>& columns : runs_along(width, side, most_pixels / rows.back().sheet_end())) {
        const Sheet sheet{padded, results.back(), rows, columns};
        by_shape[sheet.shape()].push_back(sheet);
      }
    }
  }
  for (const auto& [shape, sheets] : by_shape) {
    const size_t batch = std::max<int64_t>(1, most_pixels / (shape[0] * shape[1]));
    for (size_t first = 0; first < sheets.size(); first += batch) {
      double_sheets(networks, std::span(sheets).subspan(first, std::min(batch, sheets.size() - first)));
    }
  }
  return results;
}

}  // namespace

std::vector<at::Tensor> upsample(const Networks& networks, const std::vector<at::Tensor>& pictures, int64_t factor,
                                 int64_t tile) {
  std::vector<at::Tensor> results;
  try {
    results = doubled_pictures(networks, pictures, tile, pixels_at_once(networks));
  } catch (const std::exception& error) {
    if (!runtime::memory_ran_out(error) || pixels_at_once(networks) == 0) throw;
    results = doubled_pictures(networks, pictures, tile, 0);
  }
  for (size_t i = 0; i < pictures.size(); ++i) {
    results[i] = imaging::resize_lanczos(results[i], {factor * pictures[i].size(1), factor * pictures[i].size(0)});
  }
  return results;
}

}  // namespace gan::restore
