// Computes  one strip of filtered_lrelu in float32, with a vector of channels for a pixel.
// Tiling    Rows stream from top to bottom, two at a time, through four polyphase passes:
//             x -> ring -> up in y -> up in x, activate -> down in x -> ring -> down in y -> y.
//           Of the upsampled map only one row of the strip exists. A radial filter takes the place of both down
//           passes, and its ring holds activated rows; it adds the two rows that share their taps before it multiplies.
// Traffic   One read of x and one write of y, plus a margin. The rings stay in L2, and the rows between passes in L1.
//           An output takes 72 multiply-adds at up 2 and 66 at up 4, and 36 more with a radial filter.
#pragma once

#include <algorithm>
#include <new>

#include "ops/cpu/integers.h"
#include "ops/cpu/simd/fir.h"
#include "ops/cpu/simd/strip_io.h"

namespace gan::ops::cpu::simd::GAN_SIMD {

/// A strip's upsampled row, with the down filter's margin and up to 3 columns of phase, in whole runs at up 4.
inline constexpr int kUpsampledColumns = round_up(2 * kStripColumns + (kDownTaps - 2) + 3, int64_t{4} * kRun);
inline constexpr int kInputColumns = kUpsampledColumns / 2 + kRun;
static_assert(kStripColumns % kRun == 0 && kUpsampledColumns % (4 * kRun) == 0);

/// The latest kRows rows of a map, by their number in it.
template <int kRows, int kColumns>
class Ring {
 public:
  Vector* operator[](int64_t row) { return rows_[row & (kRows - 1)].data(); }

  template <int kCount>
  std::array<const Vector*, kCount> from(int64_t row) {
    std::array<const Vector*, kCount> rows;
    for (int i = 0; i < kCount; ++i) rows[i] = (*this)[row + i];
    return rows;
  }

 private:
  static_assert((kRows & (kRows - 1)) == 0);
  std::array<Vectors<kColumns + 2>, kRows> rows_;  // The spare columns spread the rows over the cache's sets.
};

/// One vector of a strip's channels, on its way down the strip.
template <int kUp, bool kRadial>
class StripStream {
 public:
  StripStream(const detail::FilteredLReluProblem& p, const StripFilters& filters, const Strip& strip, int64_t channel)
      : p_(p),
        filters_(filters),
        strip_(strip),
        io_(p, strip, channel, first_input(2 * strip.column, p.left),
            ceil_div(2 * strip.columns + kDownTaps - 3, kUp) + kPhaseTaps),
        skipped_(phase_of(2 * strip.column, p.left)),
        groups_(round_up(ceil_div(skipped_ + 2 * round_up(strip.columns, kRun) + kDownTaps - 2, kUp), kRun)),
        next_input_(first_input(2 * strip.row, p.top)),
        next_upsampled_(2 * strip.row - phase_of(2 * strip.row, p.top) % 2) {}

  /// Writes rows `row` and, if the strip has it, `row + 1` of y. Calls go down the strip in order.
  void write_pair(int64_t row) {
    if (io_.live()) {
      while (next_upsampled_ < 2 * (row + 1) + kDownTaps) upsample_pair(row);
      downsample_pair(row);
    }
    io_.store_row(row, pair_[0]);
    if (row + 1 < strip_.row + strip_.rows) io_.store_row(row + 1, pair_[1]);
  }

 private:
  /// Upsampled samples come in groups of kUp that read the same six inputs. These give a sample's first input and its
  /// place in its group.
  static int64_t first_input(int64_t sample, int64_t padding) { return ceil_div(sample - padding, kUp); }
  static int64_t phase_of(int64_t sample, int64_t padding) { return (sample - padding - 1) & (kUp - 1); }

  /// Makes the next two upsampled rows. About two calls lead to y's rows `row` and `row + 1`, and between them they
  /// prefetch the two rows of y after those.
  void upsample_pair(int64_t row) {
    const int64_t first = first_input(next_upsampled_, p_.top);
    for (; next_input_ < first + kPhaseTaps; ++next_input_)
      io_.load_row(next_input_, groups_ + kRun, inputs_[next_input_]);
    const Phase* taps = &filters_.up_y[phase_of(next_upsampled_, p_.top)];
    filter_row_pair<kPhaseTaps, 0>(inputs_.template from<kPhaseTaps>(first),
                                   [taps](int i, int k) { return taps[i][k]; }, groups_ + kPhaseTaps - 1,
                                   {pair_[0], pair_[1]});
    for (int i = 0; i < 2; ++i, ++next_upsampled_) {
      const Lookahead ahead =
          i == 0 ? io_.before_loading(next_input_ + 1) : io_.before_storing(row + 2 + (next_upsampled_ / 2 & 1));
      if constexpr (kRadial) {
        upsample_and_activate(pair_[i], history_[next_upsampled_], ahead);
      } else {
        upsample_and_activate(pair_[i], activated_.data(), ahead);
        downsample_row(activated_.data() + skipped_, history_[next_upsampled_]);
      }
    }
  }

  void upsample_and_activate(const Vector* in, Vector* out, Lookahead ahead) const {
    const Vector slope = broadcast(static_cast<float>(p_.slope));
    const Vector high = broadcast(static_cast<float>(p_.clamp));
    const Vector low = -high;
    for (int64_t phase = 0; phase < kUp; ++phase) {
      const Phase taps = filters_.up_x[phase];
      for (int64_t group = 0; group < groups_; group += kRun) {
        Vectors<kRun> sums{};
        ahead.advance();
        filter_run(taps, [&](int j) { return in[group + j]; }, sums);
        GAN_UNROLL
        for (int i = 0; i < kRun; ++i) {
          out[(group + i) * kUp + phase] = smaller(high, larger(low, larger(slope * sums[i], sums[i])));
        }
      }
    }
  }

  void downsample_row(const Vector* in, Vector* out) const {
    for (int64_t column = 0; column < strip_.columns; column += kRun) {
      Vectors<kRun> sums{};
      decimate_run(filters_.down[0], [&](int64_t j) { return in[2 * column + j]; }, sums);
      GAN_UNROLL
      for (int i = 0; i < kRun; ++i) out[column + i] = sums[i];
    }
  }

  void downsample_radially(int64_t row, Vector* out) {
    const auto rows = history_.template from<kDownTaps>(2 * row);
    for (int64_t column = 0; column < strip_.columns; column += kRun) {
      Vectors<kRun> sums{};
      for (int a = 0; a < kDownTaps / 2; ++a) {
        const Vector* upper = rows[a] + skipped_ + 2 * column;
        const Vector* lower = rows[kDownTaps - 1 - a] + skipped_ + 2 * column;
        decimate_run(filters_.down[a], [&](int64_t j) { return upper[j] + lower[j]; }, sums);
      }
      GAN_UNROLL
      for (int i = 0; i < kRun; ++i) out[column + i] = sums[i];
    }
  }

  void downsample_pair(int64_t row) {
    if constexpr (kRadial) {
      for (int i = 0; i < 2; ++i) downsample_radially(row + i, pair_[i]);
    } else {
      const DownPhases& taps = filters_.down[0];
      filter_row_pair<kDownTaps, 2>(history_.template from<kDownTaps + 2>(2 * row),
                                    [&taps](int /*i*/, int k) { return taps[k % 2][k / 2]; }, strip_.columns,
                                    {pair_[0], pair_[1]});
    }
  }

  const detail::FilteredLReluProblem& p_;
  const StripFilters& filters_;
  const Strip& strip_;
  StripIo io_;
  int64_t skipped_;  ///< upsampled columns of the first group that lie before the strip
  int64_t groups_;   ///< the groups of kUp samples in an upsampled row
  int64_t next_input_, next_upsampled_;

  Ring<8, kInputColumns> inputs_;
  Ring<2, kInputColumns> pair_;  ///< the results of the latest vertical pass
  Vectors<kRadial ? 0 : kUpsampledColumns> activated_;
  Ring<16, kRadial ? kUpsampledColumns : kStripColumns> history_;
};

inline constexpr int64_t kStripScratchFloats = kStreams * sizeof(StripStream<2, true>) / sizeof(float);

/// Filters a strip with one stream for each vector of channels. The streams go down side by side, because they share
/// the cache lines of x and y.
template <int kUp, bool kRadial>
void run_streams(const detail::FilteredLReluProblem& p, const StripFilters& filters, const Strip& strip,
                 void* scratch) {
  using Stream = StripStream<kUp, kRadial>;
  static_assert(kStreams * sizeof(Stream) <= kStripScratchFloats * sizeof(float));
  auto* streams = static_cast<Stream*>(scratch);
  const int64_t count = std::min(kStreams, ceil_div(p.y.c - strip.channel, kLanes));
  for (int64_t i = 0; i < count; ++i) new (streams + i) Stream(p, filters, strip, strip.channel + i * kLanes);
  for (int64_t row = strip.row; row < strip.row + strip.rows; row += 2) {
    for (int64_t i = 0; i < count; ++i) streams[i].write_pair(row);
  }
}

inline void filter_strip(const detail::FilteredLReluProblem& p, const StripFilters& filters, const Strip& strip,
                         float* scratch) {
  const auto separable = p.up == 2 ? run_streams<2, false> : run_streams<4, false>;
  const auto radial = p.up == 2 ? run_streams<2, true> : run_streams<4, true>;
  (filters.radial ? radial : separable)(p, filters, strip, scratch);
}

}  // namespace gan::ops::cpu::simd::GAN_SIMD
