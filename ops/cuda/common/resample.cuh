// One sample of upfirdn2d, straight from the definition but skipping the inserted zeros.
#pragma once

#include <algorithm>

#include "ops/cuda/common/elements.cuh"

namespace gan::ops::cuda {

/// A filter as a kernel argument. Taps on the host travel inside it, so a captured graph keeps them.
class FilterArgument {
 public:
  FilterArgument(const detail::Filter& filter, bool flip)
      : device_taps_(filter.on_host ? nullptr : filter.taps),
        height_(filter.height),
        width_(filter.width),
        separable_(filter.separable),
        flip_(flip) {
    if (filter.on_host) std::copy_n(filter.taps, count(), host_taps_);
  }

  __host__ __device__ int height() const { return height_; }
  __host__ __device__ int width() const { return width_; }
  __host__ __device__ bool separable() const { return separable_; }
  /// The taps that are stored: one row of a separable filter, and all rows of another.
  __host__ __device__ int count() const { return separable_ ? width_ : height_ * width_; }

  /// The i-th stored tap of the filter to correlate with.
  __device__ float stored(int i) const {
    const int index = flip_ ? i : count() - 1 - i;
    return device_taps_ != nullptr ? device_taps_[index] : host_taps_[index];
  }

  template <typename F>
  __device__ F tap(int row, int column) const {
    return separable_ ? static_cast<F>(stored(row)) * stored(column) : stored(row * width_ + column);
  }

 private:
  const float* device_taps_;
  int height_, width_;
  bool separable_, flip_;
  float host_taps_[detail::kMostHostTaps]{};
};

/// Along one axis, a filter whose first tap lies at `start` of the upsampled signal meets input `index` with tap `tap`,
/// and each later input `up` taps further on.
struct FirstInput {
  int64_t index;
  int tap;
};

__host__ __device__ inline FirstInput first_input(int64_t start, int up) {
  const int64_t index = start > 0 ? ceil_div(start, up) : start / up;
  return {index, static_cast<int>(index * up - start)};
}

/// The sum over the filter laid at (start_y, start_x) of a map upsampled by (up_y, up_x). `read(y, x)` gives the map.
template <typename F, typename Read>
__device__ F resample(const FilterArgument& filter, int64_t start_y, int64_t start_x, int up_y, int up_x,
                      const Read& read) {
  const FirstInput top = first_input(start_y, up_y);
  const FirstInput left = first_input(start_x, up_x);
  F sum = 0;
  int64_t y = top.index;
  for (int row = top.tap; row < filter.height(); row += up_y, ++y) {
    int64_t x = left.index;
    for (int column = left.tap; column < filter.width(); column += up_x, ++x) {
      sum += filter.tap<F>(row, column) * read(y, x);
    }
  }
  return sum;
}

__device__ inline bool contains(const Map& m, int64_t y, int64_t x) { return y >= 0 && y < m.h && x >= 0 && x < m.w; }

}  // namespace gan::ops::cuda
