// Computes  upfirdn2d in float32 for the shapes that StyleGAN trains with: a blur, up 2 or down 2 by a filter of 2 to 4
//           taps a side in either layout, and up 2 or down 2 by the 12 separable taps of its augmentation.
// Tiling    A thread makes a tile of outputs in its registers: see register_tile.cuh and blur_tile.cuh.
// Traffic   One read and one write from device memory. Memory-bound: judge it against a device copy.
#include "ops/cuda/upfirdn2d/short_filters.h"

#include <cstdlib>

#include "ops/cuda/upfirdn2d/blur_tile.cuh"

namespace gan::ops::cuda {
namespace {

using detail::Upfirdn2dProblem;

constexpr int kRounds = 4;  ///< the most tiles that a thread takes
constexpr int kLanes = 4;   ///< the adjacent channels of a tile in a channels-last map

bool has_contiguous_rows(const Upfirdn2dProblem& p) { return p.x.stride_w == 1 && p.y.stride_w == 1; }

template <typename T>
bool has_aligned_pixels(const Map& m) {
  return m.stride_c == 1 && (m.c | m.stride_n | m.stride_h | m.stride_w) % kLanes == 0 &&
         reinterpret_cast<uintptr_t>(m.data) % sizeof(Pack<T, kLanes>) == 0;
}

// The tile shapes below are measured choices: the fastest on an H200. A thread's registers bound them.

template <typename T, int kUp, int kDown>
cudaError_t launch_on_pixels(const Upfirdn2dProblem& p, cudaStream_t stream) {
  using Shape = TileShape<4, kUp, kDown, kLanes, kUp == kDown ? 8 : 4, 2 / kDown, false, kUp == 2 ? 3 : 2>;
  return launch_register_tiles<T, Shape>(p, kRounds, stream);
}

template <typename T, int kUp, int kDown>
cudaError_t launch_on_rows(const Upfirdn2dProblem& p, cudaStream_t stream) {
  constexpr int kColumns = 4 / kDown;
  const bool whole = p.y.w % kColumns == 0 && p.left % kUp == 0;
  if constexpr (kUp == kDown) {
    return whole ? launch_blur_tiles<T, 8, true, 3>(p, kRounds, stream)
                 : launch_blur_tiles<T, 8, false, 3>(p, kRounds, stream);
  } else {
    using Whole = TileShape<4, kUp, kDown, 1, 8, kColumns, true, 3>;
    using Ragged = TileShape<4, kUp, kDown, 1, 16 / kDown, 2 / kDown, false, 3>;
    return whole ? launch_register_tiles<T, Whole>(p, kRounds, stream)
                 : launch_register_tiles<T, Ragged>(p, kRounds, stream);
  }
}

template <typename T, int kUp, int kDown>
std::optional<cudaError_t> launch(const Upfirdn2dProblem& p, cudaStream_t stream) {
  const detail::Filter& f = p.filter;
  if (std::min(f.height, f.width) >= 2 && std::max(f.height, f.width) <= 4) {
    if (has_aligned_pixels<T>(p.x) && has_aligned_pixels<T>(p.y)) return launch_on_pixels<T, kUp, kDown>(p, stream);
    if (has_contiguous_rows(p)) return launch_on_rows<T, kUp, kDown>(p, stream);
  }
  if constexpr (kUp != kDown) {
    using Shape = TileShape<12, kUp, kDown, 1, 4, 2 * kUp>;
    if (f.separable && f.width == 12 && has_contiguous_rows(p)) {
      return launch_register_tiles<T, Shape>(p, kRounds, stream);
    }
  }
  return std::nullopt;
}

template <typename T>
std::optional<cudaError_t> launch(const Upfirdn2dProblem& p, cudaStream_t stream) {
  if (p.up_x == 1 && p.down_x == 1) return launch<T, 1, 1>(p, stream);
  if (p.up_x == 2 && p.down_x == 1) return launch<T, 2, 1>(p, stream);
  if (p.up_x == 1 && p.down_x == 2) return launch<T, 1, 2>(p, stream);
  return std::nullopt;
}

}  // namespace

std::optional<cudaError_t> upfirdn2d_short(const Upfirdn2dProblem& p, cudaStream_t stream) {
  constexpr int64_t kLargestSide = 1 << 28;  // rows and columns are counted in 32 bits
  if (p.up_x != p.up_y || p.down_x != p.down_y ||
      std::max({p.x.h, p.x.w, p.y.h, p.y.w, std::abs(p.left), std::abs(p.top)}) > kLargestSide) {
    return std::nullopt;
  }
  if (p.scalar == Scalar::kHalf) return launch<__half>(p, stream);
  if (p.scalar == Scalar::kBFloat16) return launch<__nv_bfloat16>(p, stream);
  return p.scalar == Scalar::kFloat ? launch<float>(p, stream) : std::nullopt;
}

}  // namespace gan::ops::cuda
