// Takes pictures through an upscaler in tiles, so that its memory is bounded.
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "imaging/masks.h"
#include "models/upscalers/rrdbnet.h"
#include "pipelines/upscale/upscaler.h"
#include "runtime/memory.h"

namespace gan::upscale {
namespace {

int64_t even(int64_t size) { return size + size % 2; }

/// The least side from `size` on that the network takes.
int64_t side_for(const Upscaler& upscaler, int64_t size) { return upscaler.fold == 1 ? size : even(size); }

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
std::vector<std::vector<Span>> runs_along(const Upscaler& upscaler, int64_t size, int64_t side, int64_t longest) {
  constexpr int64_t kGutter = 2;
  std::vector<std::vector<Span>> runs;
  for (int64_t first = 0; first < size; first += side) {
    Span span{std::max<int64_t>(first - upscaler.margin, 0),
              std::min(first + side + upscaler.margin, side_for(upscaler, size)), first, std::min(first + side, size)};
    // What a gutter changes must stay within the margins on both its sides.
    if (upscaler.fold > 1 && !runs.empty() && std::min(first, size - first) >= models::RrdbNet::kReachOfHead) {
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
  at::Tensor picture, enlarged;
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

  /// Copies the network's result to the enlarged picture, without the margins.
  void take(const at::Tensor& result, int64_t scale) const {
    const at::Tensor pixels = imaging::in_type(result.slice(2, 0, 3), enlarged.scalar_type());
    for (const Span& y : rows) {
      for (const Span& x : columns) {
        const at::Tensor place =
            enlarged.slice(0, scale * y.own_begin, scale * y.own_end).slice(1, scale * x.own_begin, scale * x.own_end);
        place.copy_(imaging::part_of(pixels, {scale * (x.at + x.own_begin - x.begin),
                                              scale * (y.at + y.own_begin - y.begin), imaging::size_of(place)}));
      }
    }
  }
};

void enlarge_sheets(const Upscaler& upscaler, std::span<const Sheet> batch) {
  const auto [height, width, channels] = batch[0].shape();
  const at::Tensor sheets = batch[0].picture.new_zeros({std::ssize(batch), height, width, channels}, at::kFloat);
  for (int64_t i = 0; i < std::ssize(batch); ++i) batch[i].lay_out(sheets[i]);
  const at::Tensor results = upscaler.network(sheets);
  runtime::require_finite(results, "upscaler");
  for (int64_t i = 0; i < std::ssize(batch); ++i) batch[i].take(results[i], upscaler.scale);
}

std::vector<at::Tensor> enlarge_in_tiles(const Upscaler& upscaler, const std::vector<at::Tensor>& pictures,
                                         int64_t tile, int64_t most_pixels) {
  std::map<std::array<int64_t, 3>, std::vector<Sheet>> by_shape;
  std::vector<at::Tensor> results;
  for (const at::Tensor& picture : pictures) {
    const auto [width, height] = imaging::size_of(picture);
    const at::Tensor padded = upscaler.fold == 1 ? picture : with_even_sides(picture);
    const int64_t side = side_for(upscaler, tile > 0 ? tile : std::max(width, height));
    results.push_back(picture.new_empty({upscaler.scale * height, upscaler.scale * width, 3}));
    for (const std::vector<Span>& rows :
         runs_along(upscaler, height, side, static_cast<int64_t>(std::sqrt(most_pixels)))) {
      for (const std::vector<Span>& columns :
           runs_along(upscaler, width, side, most_pixels / rows.back().sheet_end())) {
        const Sheet sheet{padded, results.back(), rows, columns};
        by_shape[sheet.shape()].push_back(sheet);
      }
    }
  }
  for (const auto& [shape, sheets] : by_shape) {
    const size_t batch = std::max<int64_t>(1, most_pixels / (shape[0] * shape[1]));
    for (size_t first = 0; first < sheets.size(); first += batch) {
      enlarge_sheets(upscaler, std::span(sheets).subspan(first, std::min(batch, sheets.size() - first)));
    }
  }
  return results;
}

}  // namespace

std::vector<at::Tensor> enlarge_rgb(const Upscaler& upscaler, const std::vector<at::Tensor>& pictures, int64_t tile) {
  try {
    return enlarge_in_tiles(upscaler, pictures, tile, upscaler.pixels_at_once);
  } catch (const std::exception& error) {
    if (!runtime::memory_ran_out(error) || upscaler.pixels_at_once == 0) throw;
  }
  return enlarge_in_tiles(upscaler, pictures, tile, 0);
}

}  // namespace gan::upscale
