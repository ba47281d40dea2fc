// The tiling of the kernels that stream a channels-last map and sum over its pixels. A thread keeps one pack of
// channels, and so its scales and its sums, in registers. The grid is (parts, samples). No atomics are used, so the
// sums repeat to the bit.
#pragma once

#include "ops/cuda/common/elements.cuh"
#include "ops/detail/gradient_problems.h"

namespace gan::ops::cuda {

template <typename T>
class PixelWalk {
 public:
  static constexpr int kVec = kPer16Bytes<T>;

  /// `lanes` threads lie across a pixel, and a block takes as many pixels at a time as it has room for.
  __device__ PixelWalk(int lanes, int64_t pixels)
      : lanes_(lanes), rows_(kBlockThreads / lanes), row_(static_cast<int>(threadIdx.x) / lanes), pixels_(pixels) {}

  __device__ static int64_t sample() { return blockIdx.y; }
  __device__ int channel() const { return static_cast<int>(threadIdx.x) % lanes_ * kVec; }

  /// The block's first pixel, and the distance to its next turn. A thread's own is `own` of that.
  __device__ int64_t first() const { return int64_t{blockIdx.x} * rows_; }
  __device__ int64_t step() const { return int64_t{gridDim.x} * rows_; }
  __device__ int64_t own(int64_t start) const { return row_ < rows_ ? start + row_ : pixels_; }

  /// This thread's pack of a pixel in a map of so many channels; zeros where there is none.
  __device__ uint4 load(const void* map, int64_t channels, int64_t pixel) const {
    return has(map, channels, pixel) ? load_words<kVec>(static_cast<const T*>(map) + index(channels, pixel)) : uint4{};
  }

  __device__ void store(const float (&values)[kVec], const Map& map, int64_t pixel) const {
    if (has(map.data, map.c, pixel)) store_pack(values, static_cast<T*>(map.data) + index(map.c, pixel));
  }

  /// Adds up the threads' sums for each channel, as sum number `which` of `count`. The whole block calls it.
  __device__ void write(const float (&sums)[kVec], const detail::PixelSums& to, int which, int count,
                        int channels) const {
    __shared__ float table[kBlockThreads * kVec];
    __syncthreads();
    for (int i = 0; i < kVec; ++i) table[threadIdx.x * kVec + i] = sums[i];
    __syncthreads();
    for (auto c = static_cast<int>(threadIdx.x); c < channels; c += kBlockThreads) {
      float total = 0;
      for (int row = 0; row < rows_; ++row) total += table[row * lanes_ * kVec + c];
      to.data[((sample() * to.parts + blockIdx.x) * count + which) * channels + c] = total;
    }
  }

 private:
  __device__ bool has(const void* map, int64_t channels, int64_t pixel) const {
    return map != nullptr && pixel < pixels_ && channel() < channels;
  }
  __device__ int64_t index(int64_t channels, int64_t pixel) const {
    return (sample() * pixels_ + pixel) * channels + channel();
  }

  int lanes_, rows_, row_;
  int64_t pixels_;
};

/// Element i of a pack of T.
template <typename T>
__device__ float unpacked(const uint4& pack, int i) {
  return same_bits<Pack<T, kPer16Bytes<T>>>(pack).values[i];
}

}  // namespace gan::ops::cuda
