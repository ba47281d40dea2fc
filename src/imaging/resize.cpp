#include "imaging/resize.h"

#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "imaging/operators.h"
#include "imaging/separable.h"

namespace gan::imaging {
namespace {

double ratio(int64_t inputs, int64_t outputs) { return static_cast<double>(inputs) / outputs; }

double source_position(int64_t index, double step) { return (index + 0.5) * step - 0.5; }

int64_t clamped(double index, int64_t size) { return std::clamp<int64_t>(index, 0, size - 1); }

std::vector<Tap> linear_taps(double position, int64_t inputs) {
  const double before = std::floor(position);
  return {{clamped(before, inputs), 1 - (position - before)}, {clamped(before + 1, inputs), position - before}};
}

/// The two taps of every output along an axis, with weights that sum to 2048.
struct IntegerTaps {
  IntegerTaps(int64_t inputs, int64_t outputs, double step, int64_t channels) {
    for (int64_t index = 0; index < outputs; ++index) {
      const auto position = static_cast<float>(source_position(index, step));
      for (int side = 0; const Tap& tap : linear_taps(position, inputs)) {
        for (int64_t channel = 0; channel < channels; ++channel) {
          indices[side].push_back(tap.index * channels + channel);
          weights[side].push_back(std::lrint(2048 * static_cast<float>(tap.weight)));
        }
        ++side;
      }
    }
  }

  std::array<std::vector<int64_t>, 2> indices;
  std::array<std::vector<int32_t>, 2> weights;
};

template <typename Number>
at::Tensor table(const std::array<std::vector<Number>, 2>& sides, at::Device device) {
  std::vector<Number> both = sides[0];
  both.insert(both.end(), sides[1].begin(), sides[1].end());
  return at::tensor(both).view({2, -1}).to(device);
}

at::Tensor resize_bytes(const at::Tensor& picture, Size size, std::optional<double> step) {
  return operators::resize_bytes(
      picture, size,
      {step.value_or(ratio(picture.size(1), size.width)), step.value_or(ratio(picture.size(0), size.height))});
}

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

}  // namespace

at::Tensor decompositions::resize_bytes(const at::Tensor& picture, Size size, Point step) {
  constexpr int64_t kStripSamples = 1 << 19;
  const int64_t channels = picture.size(2);
  const IntegerTaps across(picture.size(1), size.width, step.real(), channels);
  const IntegerTaps down(picture.size(0), size.height, step.imag(), 1);
  const at::Tensor columns = table(across.indices, picture.device());
  const at::Tensor column_weights = table(across.weights, picture.device());
  const at::Tensor rows = table(down.indices, picture.device());
  const at::Tensor row_weights = table(down.weights, picture.device()).unsqueeze(2);

  const at::Tensor result = picture.new_empty({size.height, size.width * channels});
  for (const Region& band : strips_of({0, 0, size}, kStripSamples / channels)) {
    const int64_t first = band.top;
    const int64_t count = band.size.height;
    const int64_t top = down.indices[0][first];
    const at::Tensor source = picture.slice(0, top, down.indices[1][first + count - 1] + 1).flatten(1);
    const auto column_term = [&](int side) {
      return source.gather(1, columns[side].expand({source.size(0), -1})).to(at::kInt).mul_(column_weights[side]);
    };
    const at::Tensor lines = column_term(0).add_(column_term(1)).bitwise_right_shift_(4);
    const auto row_term = [&](int side) {
      const at::Tensor chosen = lines.index_select(0, rows[side].narrow(0, first, count).sub(top));
      return chosen.mul_(row_weights[side].narrow(0, first, count)).bitwise_right_shift_(16);
    };
    result.narrow(0, first, count).copy_(row_term(0).add_(row_term(1)).add_(2).bitwise_right_shift_(2));
  }
  return result.view({size.height, size.width, channels});
}

at::Tensor resize_linear(const at::Tensor& picture, Size size, std::optional<double> step) {
  if (size_of(picture) == size) return picture;
  if (picture.scalar_type() == at::kByte) return resize_bytes(picture, size, step);
  return filter_separably(picture, size, [&](int64_t index, int64_t inputs, int64_t outputs) {
    return linear_taps(source_position(index, step.value_or(ratio(inputs, outputs))), inputs);
  });
}

at::Tensor resize_area(const at::Tensor& picture, Size size) {
  if (size_of(picture) == size) return picture;
  return filter_separably(picture, size, [](int64_t index, int64_t inputs, int64_t outputs) {
    const double start = index * ratio(inputs, outputs);
    const double end = std::min<double>((index + 1) * ratio(inputs, outputs), inputs);
    std::vector<Tap> taps;
    for (auto pixel = static_cast<int64_t>(start); pixel < end; ++pixel) {
      taps.push_back({pixel, std::min<double>(pixel + 1, end) - std::max<double>(pixel, start)});
    }
    return taps;
  });
}

at::Tensor resize_lanczos(const at::Tensor& picture, Size size) {
  if (size_of(picture) == size) return picture;
  return filter_separably(picture, size, [](int64_t index, int64_t inputs, int64_t outputs) {
    const double position = source_position(index, ratio(inputs, outputs));
    std::vector<Tap> taps;
    for (int offset = -3; offset <= 4; ++offset) {
      const double pixel = std::floor(position) + offset;
      taps.push_back({clamped(pixel, inputs), sinc(pixel - position) * sinc((pixel - position) / 4)});
    }
    return taps;
  });
}

at::Tensor decompositions::resize_axis(const at::Tensor& picture, Size size) {
  constexpr double kLobes = 3;
  return filter_separably(picture, size, [](int64_t index, int64_t inputs, int64_t outputs) {
    if (inputs == outputs) return std::vector<Tap>{{index, 1}};
    const double step = ratio(inputs, outputs), centre = source_position(index, step), stretch = std::max(step, 1.0);
    std::vector<Tap> taps;
    for (int64_t j = std::max<int64_t>(std::ceil(centre - kLobes * stretch), 0); j < inputs; ++j) {
      const double distance = (static_cast<double>(j) - centre) / stretch;
      if (distance >= kLobes) break;
      taps.push_back({j, sinc(distance) * sinc(distance / kLobes)});
    }
    return taps;
  });
}

at::Tensor resize_antialiased(const at::Tensor& picture, Size size) {
  const Size given = size_of(picture);
  const at::Tensor narrow =
      given.width == size.width ? picture : operators::resize_axis(picture, {size.width, given.height});
  return given.height == size.height ? narrow : operators::resize_axis(narrow, size);
}

at::Tensor resize_to_fit(const at::Tensor& picture, Size size, Fit fit) {
  if (fit == Fit::kCrop) return resize_antialiased(part_of(picture, largest_within(size_of(picture), size)), size);
  const Region place = fit == Fit::kPad ? largest_within(size, size_of(picture)) : Region{0, 0, size};
  at::Tensor resized = resize_antialiased(picture, place.size);
  if (place.size == size) return resized;
  at::Tensor padded = picture.new_zeros({size.height, size.width, picture.size(2)});
  part_of(padded, place).copy_(resized);
  return padded;
}

}  // namespace gan::imaging
