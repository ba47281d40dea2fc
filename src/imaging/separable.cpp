#include "imaging/separable.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

namespace gan::imaging {
namespace {

/// Consecutive outputs of an axis, and their weights for the inputs that any of them reads.
struct Band {
  int64_t first_output, first_input;
  at::Tensor weights;  ///< [outputs, inputs]
};

std::vector<Band> bands_of(const TapsOf& taps_of, int64_t inputs, int64_t outputs, at::Device device) {
  constexpr int64_t kBandOutputs = 128;
  std::vector<Band> bands;
  for (int64_t first = 0; first < outputs; first += kBandOutputs) {
    std::vector<std::vector<Tap>> rows;
    int64_t least = inputs;
    int64_t most = 0;
    for (int64_t index = first; index < std::min(first + kBandOutputs, outputs); ++index) {
      for (const Tap& tap : rows.emplace_back(taps_of(index, inputs, outputs))) {
        least = std::min(least, tap.index);
        most = std::max(most, tap.index);
      }
    }
    const int64_t width = most - least + 1;
    std::vector<float> cells(rows.size() * width);
    for (size_t row = 0; row < rows.size(); ++row) {
      double total = 0;
      for (const Tap& tap : rows[row]) total += tap.weight;
      for (const Tap& tap : rows[row]) cells[row * width + tap.index - least] += static_cast<float>(tap.weight / total);
    }
    bands.push_back({first, least, at::tensor(cells).view({-1, width}).to(device)});
  }
  return bands;
}

}  // namespace

at::Tensor filter_separably(const at::Tensor& picture, Size size, const TapsOf& taps_of) {
  const int64_t width = picture.size(1);
  const int64_t channels = picture.size(2);
  const at::Tensor result = picture.new_empty({size.height, size.width, channels});
  const std::vector<Band> across = bands_of(taps_of, width, size.width, picture.device());
  for (const Band& down : bands_of(taps_of, picture.size(0), size.height, picture.device())) {
    const int64_t rows = down.weights.size(0);
    const at::Tensor source = picture.narrow(0, down.first_input, down.weights.size(1)).to(at::kFloat).flatten(1);
    const at::Tensor lines = down.weights.mm(source).view({rows, width, channels}).transpose(1, 2).flatten(0, 1);
    std::vector<at::Tensor> parts;
    parts.reserve(across.size());
    for (const Band& band : across) {
      parts.push_back(lines.narrow(1, band.first_input, band.weights.size(1)).mm(band.weights.t()));
    }
    const at::Tensor strip = rounded(at::cat(parts, 1), picture.scalar_type());
    result.narrow(0, down.first_output, rows).copy_(strip.view({rows, channels, size.width}).transpose(1, 2));
  }
  return result;
}

}  // namespace gan::imaging
