// The role of tiled_conv that fills shared memory.
#pragma once

#include "ops/cuda/common/async_copy.cuh"
#include "ops/cuda/tiled_conv/layout.cuh"

namespace gan::ops::cuda::tiled_conv {

constexpr int kLoaderThreads = 32 * kLoaderWarps;

/// Each thread copies one pack of each chunk, at a few columns of every row of a patch.
template <typename S>
class Loader {
 public:
  /// The arrivals that fill a slot of weights: the copy engine's one, or one for each thread.
  static constexpr int kWeightArrivals = S::kWgmma ? 1 : kLoaderThreads;

  __device__ Loader(const Params& p, const Shared<S>& shared) : p_(p), shared_(shared) {}

  __device__ void run() {
    for_each_tile(p_, [&](unsigned first_unit, int slice) {
      locate(first_unit);
      const char* weights = p_.packed + int64_t{slice} * p_.chunks * S::Form::kTaps * S::kWeightBytes;
      for (int chunk = 0; chunk < p_.chunks; ++chunk) {
        const int byte = chunk * kChunkBytes + thread_ % kChunkPacks * 16;
        const bool grown = S::kDense && byte >= p_.x.pixel_bytes;
        fetch_patch(grown ? p_.grown : p_.x, grown ? byte - p_.x.pixel_bytes : byte);
#pragma unroll 1
        for (int tap = 0; tap < S::Form::kTaps; ++tap, weights += S::kWeightBytes) fetch_weights(weights);
      }
    });
    commit_copies();
    wait_for_copies<0>();
  }

 private:
  static constexpr int kColumnStep = kLoaderThreads / kChunkPacks;
  static constexpr int kSteps = ceil_div(S::kPatchColumns, kColumnStep);

  __device__ int column_of(int step) const { return step * kColumnStep + thread_ / kChunkPacks; }

  __device__ void locate(unsigned first_unit) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      const Unit unit(p_, first_unit + column_of(step));
      const int x = unit.column - p_.padding;
      const int top = unit.band * S::kRows - p_.padding;
      const bool inside = unit.sample < p_.batch && within(x, p_.in_w);
      tops_[step] = inside ? top : p_.in_h;
      pixels_[step] = inside ? (unit.sample * p_.in_h + top) * p_.in_w + x : 0;
    }
  }

  __device__ void fetch_patch(const Source& source, int byte) {
    uint32_t to = shared_.patch() + pack_at(column_of(0), thread_ % kChunkPacks);
    const char* from = source.data + byte;
    const int64_t row_stride = int64_t{p_.in_w} * source.pixel_stride;
    const int rows = byte < source.pixel_bytes ? p_.in_h : 0;
    shared_.patches.wait_until_empty();
#pragma unroll 1  // Unrolled, this would keep every row's offset in registers and spill.
    for (int row = 0; row < S::kPatchRows; ++row, to += S::kPatchRowBytes, from += row_stride) {
#pragma unroll
      for (int step = 0; step < kSteps; ++step) {
        if (column_of(step) >= S::kPatchColumns) break;
        copy_async(to + step * kColumnStep * kChunkBytes, from + int64_t{pixels_[step]} * source.pixel_stride,
                   within(tops_[step] + row, rows));
      }
    }
    shared_.patches.full().arrive_after_own_copies();
    shared_.patches.advance();
  }

  __device__ void fetch_weights(const char* from) {
    if constexpr (S::kWgmma) {
      if (thread_ == 0) {
        shared_.weights.wait_until_empty();
        shared_.weights.full().arrive_after_copy(shared_.taps(), from, S::kWeightBytes);
      }
      __syncwarp();
    } else {
      shared_.weights.wait_until_empty();
      for (int at = 16 * thread_; at < S::kWeightBytes; at += 16 * kLoaderThreads) {
        copy_async(shared_.taps() + at, from + at, true);
      }
      shared_.weights.full().arrive_after_own_copies();
    }
    shared_.weights.advance();
  }

  const Params& p_;
  Shared<S> shared_;
  int thread_ = static_cast<int>(threadIdx.x % kLoaderThreads);
  int tops_[kSteps] = {};    ///< the first row of each step's column, or one past the map if the column is outside it
  int pixels_[kSteps] = {};  ///< the index in the batch of that row's pixel
};

}  // namespace gan::ops::cuda::tiled_conv
