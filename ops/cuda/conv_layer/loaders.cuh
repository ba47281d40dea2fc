// The roles of fused_conv that fill shared memory: with pixels, and with weights.
#pragma once

#include "ops/cuda/common/async_copy.cuh"
#include "ops/cuda/common/wgmma.cuh"
#include "ops/cuda/conv_layer/layout.cuh"

namespace gan::ops::cuda::conv_layer {

/// The warpgroup that loads patches. Each thread copies one pack of channels at some pixels, and normalises those in
/// place while the next patch is on its way.
template <typename S>
class PatchLoader {
 public:
  __device__ PatchLoader(const Params& p, const Shared<S>& shared) : p_(p), shared_(shared), filling_(shared.patches) {}

  __device__ void run() {
    bool started = false;
    for_each_tile<S>(p_, [&](const TilePlace<S>& tile) {
      const bool at_edge =
          tile.top == 0 || tile.left == 0 || tile.top + S::kRows >= p_.height || tile.left + S::kColumns >= p_.width;
      at_edge ? locate<true>(tile) : locate<false>(tile);
      for (int chunk = 0; chunk < p_.chunks; ++chunk) {
        const int channel = (tile.split * p_.chunks + chunk) * kChunk + pack_ * kPack;
        const uint32_t wanted = channel < p_.in_channels ? inside_ : 0;
        fetch(channel, wanted);
        wait_for_copies<1>();
        if (started) complete();
        started = true;
        remember(tile.sample, channel, wanted);
      }
    });
    wait_for_copies<0>();
    complete();
  }

 private:
  static constexpr int kPacks = kChunk / kPack;
  static constexpr int kPixelStep = kGroupThreads / kPacks;
  static constexpr int kSteps = (S::kPatchPixels + kPixelStep - 1) / kPixelStep;

  /// The row or column of x that a position of a patch reads. The mirror of a doubled map's edge is the other copy of
  /// the edge's pixel.
  __device__ int source_of(int position, int size) const {
    constexpr int kInward = S::kScale == 2 ? 0 : 1;
    if (p_.prologue.border != Border::kReflection) return position;
    if (position < 0) return kInward;
    return position == size ? size - 1 - kInward : position;
  }

  template <bool kAtEdge>
  __device__ void locate(const TilePlace<S>& tile) {
    // The shuffle changes nothing. Without it every step's row and column are kept from tile to tile, and spill.
    unsigned pixel = __shfl_sync(kAllLanes, first_pixel_, lane_index()) % kPixelStep;
    inside_ = 0;
#pragma unroll
    for (int i = 0; i < kSteps; ++i, pixel += kPixelStep) {
      int y = tile.top - 1 + static_cast<int>(pixel / S::kPatchColumns);
      int x = tile.left - 1 + static_cast<int>(pixel % S::kPatchColumns);
      bool inside = has_step(i);
      if constexpr (kAtEdge) {
        y = source_of(y, p_.height);
        x = source_of(x, p_.width);
        inside = inside && within(y, p_.height) && within(x, p_.width);
      }
      sources_[i] = inside ? ((tile.sample * p_.height + y) * p_.width + x) * (p_.in_channels / kPack) : 0;
      if (inside) inside_ |= 1U << i;
    }
  }

  __device__ bool has_step(int i) const { return i < kSteps - 1 || first_pixel_ + i * kPixelStep < S::kPatchPixels; }

  __device__ int offset_in(int slot) const {
    return S::kPatchesAt + slot * S::kPatchBytes + first_pixel_ * kPixelBytes +
           (pack_ ^ first_pixel_ / 2 % kPacks) * 16;
  }

  __device__ void fetch(int channel, uint32_t wanted) {
    const int pack = wanted != 0 ? channel / kPack : 0;
    const uint32_t to = shared_.address + offset_in(filling_.slot());
    filling_.wait_until_empty();
#pragma unroll
    for (int i = 0; i < kSteps; ++i) {
      if (!has_step(i)) break;
      copy_async(to + i * kGroupThreads * 16, reinterpret_cast<const uint4*>(p_.x) + (sources_[i] + pack),
                 (wanted >> i & 1) != 0);
    }
    commit_copies();
    filling_.advance();
  }

  __device__ void remember(int sample, int channel, uint32_t wanted) {
    to_normalise_ = p_.prologue.affine != nullptr ? wanted : 0;
    const auto four_from = [&](int first) {
      if (to_normalise_ == 0) return Pack<float, 4>{};
      return same_bits<Pack<float, 4>>(
          load_words<4>(p_.prologue.affine + int64_t{sample} * 2 * p_.in_channels + first));
    };
    for (int i = 0; i < 2; ++i) {
      scales_[i] = four_from(channel + 4 * i);
      shifts_[i] = four_from(p_.in_channels + channel + 4 * i);
    }
  }

  /// Applies the affine map and SiLU to the patch in place. silu(2h) = h + h * tanh(h), which takes one special
  /// function and not two.
  template <bool kSilu>
  __device__ void normalise() const {
    constexpr float kFactor = kSilu ? 0.5F : 1;
    const auto of = [&](float value, int channel) {
      const float h = fmaf(value, kFactor * scales_[channel / 4].values[channel % 4],
                           kFactor * shifts_[channel / 4].values[channel % 4]);
      float tanh = 0;
      if constexpr (kSilu) asm("tanh.approx.f32 %0, %1;" : "=f"(tanh) : "f"(h));
      return kSilu ? fmaf(h, tanh, h) : h;
    };
    const auto pair = [&](uint32_t word, int channel) {
      const float2 values = __half22float2(halves(word));
      return bits(__floats2half2_rn(of(values.x, channel), of(values.y, channel + 1)));
    };
    auto* const packs = reinterpret_cast<uint4*>(shared_.bytes + offset_in(shared_.patches.slot()));
    uint4 next = packs[0];
#pragma unroll
    for (int i = 0; i < kSteps; ++i) {
      const uint4 in = next;
      if (has_step(i + 1)) next = packs[(i + 1) * kGroupThreads];
      uint4 out{pair(in.x, 0), pair(in.y, 2), pair(in.z, 4), pair(in.w, 6)};
      asm volatile("" : "+r"(out.x), "+r"(out.y), "+r"(out.z), "+r"(out.w));  // or each pack gets a branch
      if ((to_normalise_ >> i & 1) != 0) packs[i * kGroupThreads] = out;
    }
  }

  __device__ void complete() {
    if (to_normalise_ != 0) p_.prologue.silu ? normalise<true>() : normalise<false>();
    if constexpr (!S::kMultipliersFence) publish_to_products();
    arrive_as_warp(shared_.patches.full());
    shared_.patches.advance();
  }

  const Params& p_;
  Shared<S> shared_;
  Ring<S::kPatchSlots> filling_;  ///< one ahead of shared_.patches
  int pack_ = static_cast<int>(threadIdx.x % kPacks);
  int first_pixel_ = static_cast<int>(threadIdx.x % kGroupThreads / kPacks);
  unsigned sources_[kSteps] = {};           ///< the offset in x of each step's pixel, in packs
  uint32_t inside_ = 0, to_normalise_ = 0;  ///< a bit for each step
  Pack<float, 4> scales_[2] = {}, shifts_[2] = {};
};

/// Brings all channels of a tile's part of the base into the L2 cache, a row at a time.
template <typename S>
__device__ void prefetch_base(const Params& p, const TilePlace<S>& tile) {
  if (p.epilogue.base == nullptr || S::kScale != 1 || tile.slice != 0) return;
  const int64_t pixel = (int64_t{tile.sample} * p.height + tile.top) * p.width + tile.left;
  const char* from = static_cast<const char*>(p.epilogue.base) + 2 * pixel * p.out_channels;
  const int bytes = 2 * p.out_channels * min(S::kColumns, p.width - tile.left);
  for (int rows = min(S::kRows, p.height - tile.top); rows > 0; --rows, from += p.row_bytes) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(from), "r"(bytes));
  }
}

/// Streams the weights of this block's tiles into their ring. A single thread runs it.
template <typename S>
__device__ void load_weights(const Params& p, Shared<S> shared) {
  const int rows = p.chunks * S::kTaps;
  for_each_tile<S>(p, [&](const TilePlace<S>& tile) {
    for (int row = 0; row < rows; ++row) {
      shared.weights.wait_until_empty();
      const uint32_t to = shared.address + S::kWeightsAt + shared.weights.slot() * S::kWeightBytes;
      for (int half = 0; half < S::kSlices; ++half) {
        const int64_t index = (int64_t{tile.phase * p.slices + tile.slice + half} * p.splits + tile.split) * rows + row;
        shared.weights.full().arrive_after_copy(to + half * S::kTapRowBytes, p.packed + index * (S::kTapRowBytes / 2),
                                                S::kTapRowBytes);
      }
      shared.weights.advance();
    }
    prefetch_base(p, tile);
  });
}

}  // namespace gan::ops::cuda::conv_layer
