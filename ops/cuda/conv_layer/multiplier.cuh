// The role of fused_conv that runs the tensor cores.
#pragma once

#include "ops/cuda/common/wgmma.cuh"
#include "ops/cuda/conv_layer/layout.cuh"
#include "ops/cuda/conv_layer/storer.cuh"

namespace gan::ops::cuda::conv_layer {

/// A warpgroup that multiplies one half of each tile. Channels are the rows of its products and pixels the columns, so
/// that even a layer of 64 channels has products wide enough for the full rate.
template <typename S>
class Multiplier {
 public:
  __device__ Multiplier(const Params& p, const Shared<S>& shared, int warp)
      : p_(p), shared_(shared), half_(warp / 4), warp_(warp % 4) {}

  __device__ void run() {
    for_each_tile<S>(p_, [&](const TilePlace<S>& tile) {
      const float biases[2] = {bias_of(tile, 0), bias_of(tile, 1)};
      multiply(tile.phase);
      hand_over(biases);
      if (tile.last) Storer<S, kMultiplierWarps>(p_, shared_, 4 * half_ + warp_).store(tile);
      shared_.results.advance();
    });
  }

 private:
  // A product of 256 pixels would name more registers than a block of this size starts with.
  static constexpr int kProductRows = S::kRows < 16 ? S::kRows : 16, kProducts = S::kRows / kProductRows;

  __device__ float& sum(int i) { return sums_[i / (4 * kProductRows)][i % (4 * kProductRows)]; }

  __device__ float bias_of(const TilePlace<S>& tile, int lower) const {
    const int channel = (tile.slice + (S::kDeep ? half_ : 0)) * kSlice + 16 * warp_ + 8 * lower + lane_index() / 4;
    const auto* const bias = static_cast<const __half*>(p_.epilogue.bias);
    return bias != nullptr && channel < p_.biased_channels ? __half2float(__ldg(bias + channel)) : 0;
  }

  __device__ void multiply_row(uint32_t pixels) {
    const uint32_t weights = shared_.address + S::kWeightsAt + shared_.weights.slot() * S::kWeightBytes +
                             (S::kDeep ? half_ * S::kTapRowBytes : 0);
    const uint64_t a = tiled_operand(weights);
    const uint64_t b = swizzled_operand(pixels, S::kPatchColumns * kPixelBytes);
    shared_.weights.wait_until_full();
    begin_products();
#pragma unroll
    for (int i = 0; i < 2 * S::kTaps; ++i) {
#pragma unroll
      for (int product = 0; product < kProducts; ++product) {
        const int pixel = product * kProductRows * S::kPatchColumns + i / 2;
        multiply_async(sums_[product], a + i * kWeightOperandBytes / 16, b + pixel * kPixelBytes / 16 + i % 2 * 2);
      }
    }
    commit_products();
  }

  /// Sums a tile over all its chunks. A slot is given back one row of taps late, so that the tensor cores always have
  /// the next row.
  __device__ void multiply(int phase) {
    const int first_pixel = phase / 2 * S::kPatchColumns + phase % 2 + (S::kDeep ? 0 : half_ * kStripColumns);
    Barrier weights_done = shared_.weights.empty();
    Barrier patch_done = shared_.patches.empty();
#pragma unroll
    for (int i = 0; i < 4 * S::kRows; ++i) sum(i) = 0;
    pin(sums_);
#pragma unroll 1
    for (int chunk = 0; chunk < p_.chunks; ++chunk) {
      const uint32_t patch = shared_.address + S::kPatchesAt + shared_.patches.slot() * S::kPatchBytes;
      shared_.patches.wait_until_full();
      if constexpr (S::kMultipliersFence) publish_to_products();
#pragma unroll
      for (int row = 0; row < S::kTaps; ++row) {
        multiply_row(patch + kPixelBytes * (first_pixel + row * S::kPatchColumns));
        wait_for_products<1>();
        if (row > 0 || chunk > 0) arrive_as_warp(weights_done);
        if (row == 0 && chunk > 0) arrive_as_warp(patch_done);
        weights_done = shared_.weights.empty();
        shared_.weights.advance();
      }
      patch_done = shared_.patches.empty();
      shared_.patches.advance();
    }
    wait_for_products<0>();
    pin(sums_);
    arrive_as_warp(weights_done);
    arrive_as_warp(patch_done);
  }

  /// Adds the biases, rounds the sums, and leaves them in shared memory for the storers, channels-last.
  __device__ void hand_over(const float (&biases)[2]) {
    const int lane = lane_index();
    const uint32_t to = shared_.address + Shared<S>::result_at(half_, lane / 16, lane % 8, 2 * warp_ + lane / 8 % 2);
    shared_.results.wait_until_empty();
#pragma unroll
    for (int row = 0; row < S::kRows; row += 2) {
      const auto tile = [&](int i) {
        const float bias = biases[i % 2];
        return bits(__floats2half2_rn(sum(4 * row + 2 * i) + bias, sum(4 * row + 2 * i + 1) + bias));
      };
      asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};"
                   :
                   : "r"(to + Shared<S>::result_at(0, row, 0, 0)), "r"(tile(0)), "r"(tile(1)), "r"(tile(2)),
                     "r"(tile(3))
                   : "memory");
    }
    shared_.results.full().arrive();
  }

  const Params& p_;
  Shared<S> shared_;
  int half_, warp_;
  float sums_[kProducts][4 * kProductRows] = {};
};

}  // namespace gan::ops::cuda::conv_layer
