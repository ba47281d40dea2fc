// Moves a step's rows between a map of any strides and the planes' buffers. At each move the block covers 2 rows and
// 16 columns of all its planes, and its threads lie along whichever of these the map keeps together.
#pragma once

#include "ops/cuda/filtered_lrelu/strided/geometry.cuh"

namespace gan::ops::cuda::strided {

/// Whether a map's channels lie apart, as in NCHW. A warp then moves only its own plane.
__device__ inline bool is_planar(const Map& m) { return m.stride_c != 1; }

/// A thread's place in each patch, and its plane's place in the map.
struct Seat {
  int plane, row, column;
  int64_t n, c;

  __device__ Seat(const Map& map, const Map& y, const Strip& strip) {
    const auto thread = static_cast<int>(threadIdx.x);
    const int pixel = is_planar(map) ? thread % 32 : thread / kPlanes;
    plane = is_planar(map) ? thread / 32 : thread % kPlanes;
    row = pixel / kPatchColumns * 4;
    column = pixel % kPatchColumns;
    n = (strip.first_plane + plane) / y.c;
    c = strip.first_plane + plane - n * y.c;
  }
};

/// The patches of 2 by 16 pixels that cover a buffer. A patch's two rows are four apart, which puts them in different
/// banks.
template <typename Buffer>
struct Patches {
  static constexpr int kAcross = (Buffer::kColumns + kPatchColumns - 1) / kPatchColumns;
  static constexpr int kCount = Buffer::kRows / 2 * kAcross;
  __device__ static constexpr int row(int i) { return i / kAcross / 4 * 8 + i / kAcross % 4; }
  __device__ static constexpr int column(int i) { return i % kAcross * kPatchColumns; }
  __device__ static int offset(int i, const Map& m) {
    return row(i) * static_cast<int>(m.stride_h) + column(i) * static_cast<int>(m.stride_w);
  }
};

template <typename T, typename Buffer>
class Reader {
 public:
  /// Starts to fetch the rows from (y, x). `scales` may be null.
  __device__ Reader(const Params& p, const Source& source, const float* scales, const Strip& strip, int y, int x)
      : map_(source.map), seat_(map_, p.y, strip), y_(y + seat_.row), x_(x + seat_.column) {
    from_ = &element<const T>(map_, seat_.n, seat_.c, y_, x_);
    if (seat_.n < map_.n && seat_.c < p.channels) {
      width_ = static_cast<int>(map_.w);
      if (source.bias != nullptr) bias_ = static_cast<const T*>(source.bias)[seat_.c];
      if (scales != nullptr) scale_ = scales[seat_.n * p.in_scale_stride + seat_.c];
    }
    fetch();
  }

  __device__ int plane() const { return seat_.plane; }

  /// Stores the rows that it has fetched, and starts to fetch the next.
  __device__ void fill(Buffer& buffer) {
#pragma unroll
    for (int i = 0; i < Cover::kCount; ++i) {
      const int column = seat_.column + Cover::column(i);
      if (Cover::column(i) + kPatchColumns > Buffer::kColumns && column >= Buffer::kColumns) continue;
      buffer.at[seat_.row + Cover::row(i)][column] = inside(i) ? modulated(fetched_[i]) : Element{};
    }
    y_ += Buffer::kRows;
    from_ += Buffer::kRows * map_.stride_h;
    fetch();
  }

 private:
  using Cover = Patches<Buffer>;
  using Element = std::remove_all_extents_t<decltype(Buffer::at)>;

  __device__ bool inside(int i) const {
    return within(y_ + Cover::row(i), static_cast<int>(map_.h)) && within(x_ + Cover::column(i), width_);
  }

  __device__ Element modulated(T value) const {
    if constexpr (std::is_same_v<Element, __half>) {
      return __hfma(value, scale_, bias_);
    } else {
      return static_cast<float>(value) * scale_ + bias_;
    }
  }

  __device__ void fetch() {
#pragma unroll
    for (int i = 0; i < Cover::kCount; ++i) {
      if (inside(i)) fetched_[i] = __ldg(from_ + Cover::offset(i, map_));
    }
  }

  const Map& map_;
  Seat seat_;
  int y_, x_;
  int width_ = 0;  ///< 0 in a plane that is not there
  const T* from_;
  Element scale_ = 1.0F, bias_ = 0.0F;
  T fetched_[Cover::kCount] = {};
};

/// Writes the planes' output rows to y. With kSums it also adds up what it writes, for the bias's gradient.
template <typename T, typename Buffer, bool kSums>
class Writer {
 public:
  __device__ Writer(const Params& p, const Strip& strip)
      : map_(p.y),
        seat_(map_, map_, strip),
        row_(seat_.row - kRunIn),
        rows_(strip.y1 - strip.y0),
        columns_left_(seat_.n < map_.n ? strip.x1 - strip.x0 - seat_.column : 0),
        to_(&element<T>(map_, seat_.n, seat_.c, strip.y0 + row_, strip.x0 + seat_.column)) {
    if (p.out_scale != nullptr && seat_.n < map_.n && seat_.c < p.channels) {
      scale_ = p.out_scale[seat_.n * p.out_scale_stride + seat_.c];
    }
  }

  __device__ int plane() const { return seat_.plane; }
  __device__ float sum() const { return sum_; }

  /// Writes the next step's rows.
  __device__ void drain(const Buffer& buffer) {
#pragma unroll
    for (int i = 0; i < Cover::kCount; ++i) {
      const Element value = buffer.at[seat_.row + Cover::row(i)][seat_.column + Cover::column(i)];
      if (!within(row_ + Cover::row(i), rows_) || Cover::column(i) >= columns_left_) continue;
      to_[Cover::offset(i, map_)] = kSums ? value : value * scale_;  // a gradient has no scales
      if (kSums) sum_ += static_cast<float>(value);
    }
    row_ += Buffer::kRows;
    to_ += Buffer::kRows * map_.stride_h;
  }

 private:
  using Cover = Patches<Buffer>;
  using Element = std::remove_all_extents_t<decltype(Buffer::at)>;
  static_assert(Buffer::kColumns % kPatchColumns == 0);

  const Map& map_;
  Seat seat_;
  int row_, rows_, columns_left_;
  T* to_;
  Element scale_ = 1.0F;
  float sum_ = 0;
};

}  // namespace gan::ops::cuda::strided
