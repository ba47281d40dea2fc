// The inner loops of the tuned float32 kernels. The sources of this folder are compiled once for each instruction set,
// in a namespace of its name. Each function does one task on one thread; the caller plans, allocates and threads.
#pragma once

#include <array>
#include <cstdint>

#include "ops/detail/problems.h"
#include "ops/detail/styled_problems.h"

namespace gan::ops::cpu::simd {

// filtered_lrelu in StyleGAN3's shapes: up 2 or 4 with 6 taps for each phase, then down 2 with 12 taps.

inline constexpr int kPhaseTaps = 6;
inline constexpr int kDownTaps = 2 * kPhaseTaps;
/// A tuning choice: a multiple of kRun, and the widest strip whose upsampled row fits 128 columns with its margin.
inline constexpr int kStripColumns = 56;
inline constexpr int kStripChannels = 16;  ///< a cache line

/// The taps that meet six consecutive samples of one phase, in the samples' order.
using Phase = std::array<float, kPhaseTaps>;
/// The taps for the even samples and those for the odd ones.
using DownPhases = std::array<Phase, 2>;

struct StripFilters {
  std::array<Phase, 4> up_x, up_y;  ///< for `up` consecutive outputs that share their inputs; up_y has all the gain
  bool radial;
  /// Separable: [0] serves both axes. Radial: row i of the filter, which is also row 11 - i.
  std::array<DownPhases, kDownTaps / 2> down;
};

/// A part of y: at most kStripColumns wide, and kStripChannels deep from `channel` on.
struct Strip {
  int64_t sample, channel, row, rows, column, columns;
};

// conv3x3 as Winograd's F(4x4, 3x3).

inline constexpr int kTileSide = 4;
inline constexpr int kPatchSide = kTileSide + 2;
inline constexpr int kPoints = kPatchSide * kPatchSide;
inline constexpr int kTilesAtOnce = 6;  ///< the rows of the product that stay in registers

struct WinogradPlan {
  detail::Conv3x3Problem problem;
  int64_t inputs;   ///< the channels of x that count
  int64_t outputs;  ///< the channels of y that are computed, rounded up to whole vectors
  int64_t tiles_down, tiles_across;
  float* weights;       ///< transformed: [kPoints][panel][inputs][the panel's outputs]
  int64_t point_pitch;  ///< from one point's weights to the next's
  /// A block's scratch is kPoints + 1 slots, each with a row for each tile. These are their sizes in floats.
  int64_t row_pitch, slot_pitch;
};

/// Consecutive tiles, counted along rows and through the samples, and the output channels of whole panels.
struct WinogradBlock {
  int64_t tile, tiles, output, outputs;
};

/// c = a * b, where b is a packed panel.
struct PanelProduct {
  const float* a;  ///< [rows][depth], with rows `a_pitch` apart
  const float* b;  ///< [depth][columns], dense
  float* c;        ///< [rows][columns], with rows `c_pitch` apart
  int64_t rows;    ///< a multiple of kTilesAtOnce
  int64_t depth, columns, a_pitch, c_pitch;
  const float* next_b;  ///< as much of this as there is of b is prefetched, spread evenly over the work
};

// styled_act.

inline constexpr int kMostColours = 4;

// group_norm.

/// Consecutive channels-last pixels, each of whole vectors.
struct PixelRun {
  const float* x;
  int64_t pixels, channels;
};

/// For each channel, y = (x - origin) * slope + level.
struct ChannelLines {
  const float *origin, *slope, *level;
};

struct Kernels {
  int lanes;  ///< floats in a vector

  int64_t strip_scratch_floats;
  void (*filter_strip)(const detail::FilteredLReluProblem&, const StripFilters&, const Strip&, float* scratch);

  int panel_outputs;  ///< the columns of the product that stay in registers; the last panel may have fewer
  void (*transform_weights)(const WinogradPlan&, int64_t panel);
  void (*convolve_block)(const WinogradPlan&, const WinogradBlock&, float* scratch);
  void (*multiply_panel)(const PanelProduct&);

  void (*blur_styled_row)(const detail::BlurStyledProblem&, int64_t n, int64_t row, float* line);
  void (*styled_row)(const detail::StyledRgbProblem&, int64_t n, int64_t row, const float* weights);

  /// Gives each channel's sums of x - origin and of its square.
  void (*sum_pixels)(const PixelRun&, const float* origin, float* sums, float* squares);
  void (*normalise_pixels)(const PixelRun&, const ChannelLines&, bool silu, float* y);
};

namespace avx512 {
extern const Kernels kKernels;
}
namespace avx2 {
extern const Kernels kKernels;
}
namespace portable {
extern const Kernels kKernels;
}

}  // namespace gan::ops::cpu::simd
