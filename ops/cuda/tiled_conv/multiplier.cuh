// The role of tiled_conv that runs the tensor cores.
#pragma once

#include "ops/cuda/tiled_conv/epilogue.cuh"

namespace gan::ops::cuda::tiled_conv {

/// A warp that multiplies 16 units of each tile. Pixels are the rows of its products and channels the columns, so a
/// slice may have any multiple of 8 channels. A row of the patch is loaded once for all the kernel's rows.
template <typename S>
class Multiplier {
 public:
  __device__ Multiplier(const Params& p, const Shared<S>& shared, int warp) : p_(p), shared_(shared), warp_(warp) {}

  __device__ void run() {
    for_each_tile(p_, [&](unsigned first_unit, int slice) {
      Sums<S> totals = {};
      unsigned zeros = 0;
      if constexpr (S::kDense) zeros = start_dense_layer<S>(p_, totals, first_unit + 16 * warp_, slice);
      multiply_tile(totals);
      store_tile<S>(p_, totals, first_unit + 16 * warp_, slice, zeros);
    });
  }

 private:
  using Form = typename S::Form;
  using Operand = std::conditional_t<S::kSplit, __nv_bfloat16, __half>;
  using Pixels = Tile[S::kPatchRows][4];

  /// The tensor cores cut a sum off toward zero at each step. Over the 864 steps of a 3x3 layer with 512 channels that
  /// would shrink it by 2e-5, so there each chunk is summed apart.
  static constexpr bool kSumsChunksApart = S::kSplit && std::is_same_v<Form, Plain<3>>;

  __device__ void multiply_tile(Sums<S>& totals) {
    pin(totals);
#pragma unroll 1
    for (int chunk = 0; chunk < p_.chunks; ++chunk) {
      if constexpr (kSumsChunksApart) {
        Sums<S> sums = {};
        pin(sums);
        multiply_chunk(sums, chunk);
        Products::wait<0>();
        pin(sums);
#pragma unroll
        for (int i = 0; i < S::kRows * S::kWidth / 2; ++i) {
          totals[i / (S::kWidth / 2)][i % (S::kWidth / 2)] += sums[i / (S::kWidth / 2)][i % (S::kWidth / 2)];
        }
      } else {
        multiply_chunk(totals, chunk);
      }
    }
    Products::wait<0>();
    pin(totals);
    arrive_as_warp(weights_done_);
  }

  /// One group of products is always under way while the pixels of the next are loaded. So a slot of weights is given
  /// back one group late.
  __device__ void multiply_chunk(Sums<S>& sums, int chunk) {
    const bool has_second_part = S::kSplit || S::kDense || chunk * kChunkBytes + kChunkBytes / 2 < p_.x.pixel_bytes;
    shared_.patches.wait_until_full();
#pragma unroll
    for (int column = 0; column < Form::kTaps; ++column) {
      Pixels first;
      load(first, column, 0);
      shared_.weights.wait_until_full();
      Products::begin();
      multiply_column(sums, first, column, 0);
      Products::commit();
      Products::wait<1>();
      if (column > 0 || chunk > 0) arrive_as_warp(weights_done_);

      if (has_second_part) {
        Pixels second;
        load(second, column, 1);
        Products::begin();
        multiply_column(sums, second, column, 1);
        if constexpr (S::kSplit) multiply_column(sums, second, column, 0);
        Products::commit();
        Products::wait<1>();
      } else {
        Products::wait<0>();
      }
      weights_done_ = shared_.weights.empty();
      shared_.weights.advance();
    }
    arrive_as_warp(shared_.patches.empty());
    shared_.patches.advance();
  }

  /// Loads a part of every row of the patch, as a column of the kernel sees it. In float32 the first part of the pixels
  /// is the low one, and that of the weights the high one.
  __device__ void load(Pixels& pixels, int column, int part) const {
    const int lane = lane_index();
    const int first = 16 * warp_ + Form::input(column);
    const uint32_t from = shared_.patch() + (S::kSplit ? pack_at(first + lane / 4, lane % 4)
                                                       : pack_at(first + lane % 16, 2 * part + lane / 16));
#pragma unroll
    for (int row = 0; row < S::kPatchRows; ++row) {
      if constexpr (S::kSplit) {
        for (int half = 0; half < 2; ++half) {
          const uint32_t at = from + row * S::kPatchRowBytes + 8 * half * kChunkBytes;
          const float4 values = *static_cast<const float4*>(__cvta_shared_to_generic(at));
          pixels[row][half] = split(values.x, values.y, part == 0);
          pixels[row][2 + half] = split(values.z, values.w, part == 0);
        }
      } else {
        load_tiles(from + row * S::kPatchRowBytes, pixels[row]);
      }
    }
  }

  __device__ void multiply_column(Sums<S>& sums, const Pixels& pixels, int column, int part) const {
#pragma unroll
    for (int row = 0; row < Form::kTaps; ++row) {
      const int phase = Form::phase(row) * Form::kStride + Form::phase(column);
      Products::multiply<Operand, S::kRows>(sums + phase * S::kRows, pixels + Form::input(row),
                                            shared_.taps() + (2 * row + part) * S::kOperandBytes);
    }
  }

  const Params& p_;
  Shared<S> shared_;
  int warp_;
  Barrier weights_done_{0};  ///< gives back the slot that the last group of products read
};

}  // namespace gan::ops::cuda::tiled_conv
