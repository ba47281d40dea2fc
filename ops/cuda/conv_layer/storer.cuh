// The role of fused_conv that runs a tile's epilogue and stores it, while the next is multiplied.
#pragma once

#include "ops/cuda/conv_layer/layout.cuh"

namespace gan::ops::cuda::conv_layer {

/// Stores a tile with kWarps warps, which take its rows in turn. A lane keeps to one pack of channels, at every other
/// column.
template <typename S, int kWarps>
class Storer {
 public:
  __device__ Storer(const Params& p, const Shared<S>& shared, int warp) : p_(p), shared_(shared), warp_(warp) {}

  /// Waits for the multipliers' results, applies the epilogue and writes the tile to y.
  __device__ void store(const TilePlace<S>& tile) {
    locate(tile);
    Row base;
    if (p_.epilogue.base != nullptr && warp_ < rows_) load_base(0, base);
    shared_.results.wait_until_full();
    Row results = load_results(warp_);
    Moments moments;
#pragma unroll 1
    for (int row = warp_; row < rows_; row += kWarps) store_row(row, results, base, moments);
    if (p_.epilogue.moments != nullptr) store_moments(tile, moments);
  }

 private:
  /// The multipliers store a block's last tile, since they have more warps and have nothing left to do.
  static constexpr bool kForLastTile = kWarps == kMultiplierWarps;
  static constexpr int kSteps = kStripColumns / 2;

  struct Row {
    uint4 packs[kSteps] = {};
  };
  struct Moments {
    float powers[2][kPack] = {};
  };

  __device__ void locate(const TilePlace<S>& tile) {
    channel_ = (tile.slice + (S::kDeep ? half_ : 0)) * kSlice + pack_ * kPack;
    const int x = tile.left + (S::kDeep ? 0 : half_ * kStripColumns) + column_;
    const int y = S::kScale * ((tile.split * p_.batch + tile.sample) * p_.height + tile.top) + tile.phase / 2;
    const int64_t pixel = int64_t{y} * S::kScale * p_.width + S::kScale * x + tile.phase % 2;
    offset_ = 2 * (pixel * p_.out_channels + channel_) + warp_ * p_.row_bytes;
    rows_ = min(S::kRows, p_.height - tile.top);
    columns_ = channel_ < p_.out_channels ? p_.width - x : 0;
  }

  /// This lane's address in the base (the residual), `ahead` of this warp's rows further down.
  __device__ const char* base_at(int ahead) const {
    return static_cast<const char*>(p_.epilogue.base) + offset_ + ahead * kWarps * p_.row_bytes;
  }

  __device__ void load_base(int ahead, Row& base) const {
    const char* from = base_at(ahead);
#pragma unroll
    for (int step = 0; step < kSteps; ++step, from += p_.step_bytes) {
      if (2 * step < columns_) base.packs[step] = __ldg(reinterpret_cast<const uint4*>(from));
    }
  }

  __device__ Row load_results(int row) const {
    Row results;
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      const int at = Shared<S>::result_at(half_, row < S::kRows ? row : warp_, column_ + 2 * step, pack_);
      results.packs[step] = *reinterpret_cast<const uint4*>(shared_.bytes + at);
    }
    return results;
  }

  /// Applies the epilogue to a row and stores it. Meanwhile it loads the warp's next row into `results` and `base`.
  __device__ void store_row(int row, Row& results, Row& base, Moments& moments) {
    if (p_.epilogue.slope != 1) {
      const __half2 slope = __float2half2_rn(p_.epilogue.slope);
      results = combined(results, base, [&](__half2 v, __half2) { return __hmax2_nan(v, __hmul2(v, slope)); });
    }
    if (p_.epilogue.slopes != nullptr && columns_ > 0) results = after_prelu(results);
    if (p_.epilogue.scales_base) results = combined(results, base, [](__half2 v, __half2 b) { return __hmul2(v, b); });
    const __half2 gain = __float2half2_rn(p_.epilogue.gain);
    const Row done = combined(results, base, [&](__half2 v, __half2 b) { return __hfma2(v, gain, b); });
    if (p_.epilogue.base != nullptr && row + kWarps < rows_) load_base(1, base);
    results = load_results(row + kWarps);
    if (p_.epilogue.moments != nullptr) measure(done, moments);
    char* to = reinterpret_cast<char*>(p_.y) + offset_;
#pragma unroll
    for (int step = 0; step < kSteps; ++step, to += p_.step_bytes) {
      if (2 * step < columns_) *reinterpret_cast<uint4*>(to) = done.packs[step];
    }
    offset_ += kWarps * p_.row_bytes;
  }

  __device__ Row after_prelu(const Row& results) const {
    const uint4 slopes = __ldg(static_cast<const uint4*>(p_.epilogue.slopes) + channel_ / kPack);
    const __half2 zero = __float2half2_rn(0);
    return combined(results, {{slopes, slopes, slopes, slopes}},
                    [&](__half2 v, __half2 slope) { return __hfma2(__hmin2(v, zero), slope, __hmax2_nan(v, zero)); });
  }

  template <typename Function>
  __device__ static Row combined(Row results, const Row& base, const Function& function) {
    const auto pair = [&](uint32_t v, uint32_t b) { return bits(function(halves(v), halves(b))); };
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      uint4& v = results.packs[step];
      const uint4& b = base.packs[step];
      v = {pair(v.x, b.x), pair(v.y, b.y), pair(v.z, b.z), pair(v.w, b.w)};
    }
    return results;
  }

  __device__ void measure(const Row& row, Moments& moments) const {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      if (2 * step >= columns_) break;
      const uint4& pack = row.packs[step];
      const uint32_t pairs[] = {pack.x, pack.y, pack.z, pack.w};
#pragma unroll
      for (int i = 0; i < kPack; ++i) {
        const __half2 pair = halves(pairs[i / 2]);
        const float value = i % 2 == 0 ? __low2float(pair) : __high2float(pair);
        moments.powers[0][i] += value;
        moments.powers[1][i] += value * value;
      }
    }
  }

  __device__ void store_moments(const TilePlace<S>& tile, const Moments& moments) const {
    // A warp leaves its sums in its first row of results, which no other warp reads.
    auto& sums = *reinterpret_cast<float (*)[kWarps][2][2 * kSlice]>(shared_.bytes);
    static_assert(kWarps <= S::kRows && sizeof sums[0] == S::kHalfBytes / S::kRows);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 2 * kPack; ++i) {
      const float own = moments.powers[i / kPack][i % kPack];
      const float sum = own + __shfl_xor_sync(kAllLanes, own, 16);
      if (column_ == 0) sums[warp_][i / kPack][half_ * kSlice + pack_ * kPack + i % kPack] = sum;
    }
    asm volatile("bar.sync %0, %1;" : : "n"(kForLastTile ? 2 : 1), "n"(32 * kWarps) : "memory");
    constexpr int kChannels = S::kSlices * kSlice;
    for (int i = 32 * warp_ + lane_index(); i < 2 * kChannels; i += 32 * kWarps) {
      const int power = i / kChannels;
      float total = 0;
      for (const auto& of_warp : sums) {
        for (int at = i % kChannels; at < 2 * kSlice; at += kChannels) total += of_warp[power][at];
      }
      const int channel = tile.slice * kSlice + i % kChannels;
      if (channel < p_.out_channels)
        p_.epilogue.moments[(int64_t{tile.part} * 2 + power) * p_.out_channels + channel] = total;
    }
  }

  const Params& p_;
  const Shared<S>& shared_;
  int warp_;
  int pack_ = lane_index() % 8, half_ = lane_index() / 8 % 2, column_ = lane_index() / 16;
  int channel_ = 0;             ///< the first of this lane's pack
  int64_t offset_ = 0;          ///< the byte offset of this lane's first pack in the current row
  int rows_ = 0, columns_ = 0;  ///< the tile's rows inside the map, and the columns from this lane's to its edge
};

template <typename S>
__device__ void store_tiles(const Params& p, Shared<S> shared, int warp) {
  for_each_tile<S>(p, [&](const TilePlace<S>& tile) {
    if (tile.last) return;
    Storer<S, kStorerWarps>(p, shared, warp).store(tile);
    shared.results.empty().arrive();
    shared.results.advance();
  });
}

}  // namespace gan::ops::cuda::conv_layer
