// Computes  filtered_lrelu or a gradient of it for any type, strides, factors and filters, in at least float32.
// Tiling    A block makes a tile of up to 16x16 outputs for 16 bytes' worth of channels, which share every index and
//           tap. The passes (two for a separable filter, one for another) go back and forth between two buffers in
//           shared memory. Where the filters are too large for any tile, a thread makes one output from the definition.
// Traffic   One write, and one read with each tile's halo. Bound by shared memory: one word for each multiplication.
#include "ops/cuda/filtered_lrelu/generic.h"

#include "ops/cuda/common/resample.cuh"

namespace gan::ops::cuda {
namespace {

using detail::FilteredLReluProblem;

constexpr int kSharedBytes = 64 * 1024;  // every supported card has this much

struct Size {
  int h, w;
  __host__ __device__ int area() const { return h * w; }
};

/// A tile's size in the input, in the gate, at the high rate and in the output, and the sizes of its buffers in 16-byte
/// packs.
struct Tiling {
  Size in, gate, high, out;
  int first_buffer, second_buffer, gate_buffer;
};

struct Params {
  FilteredLReluProblem problem;
  FilterArgument up_filter, down_filter, gate_filter;
  Tiling tiling;
};

/// Reads and writes one channel of one sample, applying its bias and scales.
template <typename T>
class Channel {
 public:
  using F = Compute<T>;

  __device__ Channel(const FilteredLReluProblem& p, int64_t n, int64_t c) : p_(p), n_(n), c_(c) {
    if (c >= p.channels) return;
    if (p.bias != nullptr) bias_ = static_cast<const T*>(p.bias)[c];
    if (p.gate.bias != nullptr) gate_bias_ = static_cast<const T*>(p.gate.bias)[c];
    if (p.in_scale != nullptr) {
      in_scale_ = p.in_scale[n * p.in_scale_stride + c];
      out_scale_ = p.out_scale[n * p.out_scale_stride + c];
    }
  }

  __device__ F read(int64_t y, int64_t x) const {
    if (c_ >= p_.channels || !contains(p_.x, y, x)) return 0;
    return static_cast<F>(element<const T>(p_.x, n_, c_, y, x)) * in_scale_ + bias_;
  }

  __device__ F read_gate(int64_t y, int64_t x) const {
    if (c_ >= p_.channels || !contains(p_.gate.x, y, x)) return 0;
    return static_cast<F>(element<const T>(p_.gate.x, n_, c_, y, x)) + gate_bias_;
  }

  __device__ void write(int64_t y, int64_t x, F value) const {
    if (c_ < p_.y.c && contains(p_.y, y, x)) element<T>(p_.y, n_, c_, y, x) = value * out_scale_;
  }

 private:
  const FilteredLReluProblem& p_;
  int64_t n_, c_;
  F in_scale_ = 1, bias_ = 0, gate_bias_ = 0, out_scale_ = 1;
};

template <typename F>
struct Activate {
  __device__ explicit Activate(const FilteredLReluProblem& p)
      : gain(p.gain * p.up * p.up), gate_gain(p.gate.gain * p.gate.up * p.gate.up), slope(p.slope), clamp(p.clamp) {}
  __device__ F operator()(F t) const { return clamp_to(gain * (t > 0 ? t : slope * t), clamp); }
  __device__ F operator()(F t, F gate) const {
    const F factor = gate > 0 ? 1 : slope;
    return fabs(gate_gain * factor * gate) > clamp ? 0 : gain * factor * t;
  }
  F gain, gate_gain, slope, clamp;
};

/// Divides numbers below 2^16 by one multiplication.
class SmallDivisor {
 public:
  __device__ explicit SmallDivisor(int divisor) : inverse_(1.0F / static_cast<float>(divisor)) {}
  __device__ int divide(int value) const { return static_cast<int>((static_cast<float>(value) + 0.5F) * inverse_); }

 private:
  float inverse_;
};

/// Along one axis, output i of a pass lays `taps` taps from i * down - phase of its input upsampled by `up`.
struct Axis {
  int taps = 1, up = 1, down = 1, phase = 0;
};

/// One pass over a tile in shared memory, ended by a barrier. `emit(i, row, column, sums)` takes the i-th output.
template <typename F, int kLanes, typename Emit>
__device__ void filter_pass(const Pack<F, kLanes>* from, int from_width, const float* taps, Axis y, Axis x, Size out,
                            const Emit& emit) {
  const SmallDivisor by_width(out.w);
  const SmallDivisor by_up_y(y.up);
  const SmallDivisor by_up_x(x.up);
  for (int i = static_cast<int>(threadIdx.x); i < out.area(); i += kBlockThreads) {
    const int row = by_width.divide(i);
    const int column = i - row * out.w;
    const int start_y = row * y.down - y.phase;
    const int start_x = column * x.down - x.phase;
    const int top = by_up_y.divide(start_y + y.up - 1);
    const int left = by_up_x.divide(start_x + x.up - 1);
    Pack<F, kLanes> sums{};
    const Pack<F, kLanes>* line = from + top * from_width + left;
    for (int a = top * y.up - start_y; a < y.taps; a += y.up, line += from_width) {
      const Pack<F, kLanes>* input = line;
      for (int b = left * x.up - start_x; b < x.taps; b += x.up, ++input) {
        const F tap = taps[a * x.taps + b];
        const Pack<F, kLanes> pack = *input;
        for (int k = 0; k < kLanes; ++k) sums.values[k] += tap * pack.values[k];
      }
    }
    emit(i, row, column, sums);
  }
  __syncthreads();
}

/// A map to upsample, and where a tile starts in it.
struct Upsampling {
  const FilterArgument& filter;
  const float* taps;
  int up;
  FirstInput top, left;
  Size in;
};

/// Reads a tile and takes it to the high rate. `emit` may write to `second`. A thread reads for one lane only.
template <typename F, int kLanes, typename Read, typename Emit>
__device__ void upsample(const Upsampling& u, Size high, Pack<F, kLanes>* first, Pack<F, kLanes>* second,
                         const Read& read, const Emit& emit) {
  const auto thread = static_cast<int>(threadIdx.x);
  Pack<F, kLanes>* const input = u.filter.separable() ? second : first;
  const SmallDivisor by_width(u.in.w);
  for (int i = thread / kLanes; i < u.in.area(); i += kBlockThreads / kLanes) {
    const int row = by_width.divide(i);
    input[i].values[thread % kLanes] = read(u.top.index + row, u.left.index + i - row * u.in.w);
  }
  __syncthreads();

  const Axis y{u.filter.height(), u.up, 1, u.top.tap};
  const Axis x{u.filter.width(), u.up, 1, u.left.tap};
  if (u.filter.separable()) {
    const auto keep = [first](int i, int, int, const Pack<F, kLanes>& sums) { first[i] = sums; };
    filter_pass(input, u.in.w, u.taps, {}, x, {u.in.h, high.w}, keep);
    filter_pass(first, high.w, u.taps, y, {}, high, emit);
  } else {
    filter_pass(input, u.in.w, u.taps, y, x, high, emit);
  }
}

template <typename T>
__global__ void __launch_bounds__(kBlockThreads) tiled_kernel(const __grid_constant__ Params params) {
  using F = Compute<T>;
  constexpr int kLanes = kPer16Bytes<F>;
  using Values = Pack<F, kLanes>;
  const auto& [p, up_filter, down_filter, gate_filter, tiling] = params;
  const bool gated = p.gate.up != 0;

  extern __shared__ uint4 shared[];
  auto* const first = reinterpret_cast<Values*>(shared);
  Values* const high = first + tiling.first_buffer;
  Values* const gate = high + tiling.second_buffer;
  auto* const up_taps = reinterpret_cast<float*>(gate + tiling.gate_buffer);
  float* const down_taps = up_taps + up_filter.count();
  float* const gate_taps = down_taps + down_filter.count();
  const int thread = static_cast<int>(threadIdx.x);
  for (int i = thread; i < up_filter.count(); i += kBlockThreads) up_taps[i] = up_filter.stored(i);
  for (int i = thread; i < down_filter.count(); i += kBlockThreads) down_taps[i] = down_filter.stored(i);
  for (int i = thread; i < gate_filter.count(); i += kBlockThreads) gate_taps[i] = gate_filter.stored(i);

  const Map tiles{nullptr,
                  p.y.n,
                  ceil_div(p.y.c, kLanes),
                  ceil_div(p.y.h, tiling.out.h),
                  ceil_div(p.y.w, tiling.out.w),
                  0,
                  p.y.stride_c,
                  0,
                  0};
  for (int64_t tile = blockIdx.x; tile < tiles.n * tiles.c * tiles.h * tiles.w; tile += gridDim.x) {
    const Position at = position_of(tiles, tile);
    const auto channel = [&](int lane) { return Channel<T>(params.problem, at.n, at.c * kLanes + lane); };
    const int64_t y0 = at.y * tiling.out.h;
    const int64_t x0 = at.x * tiling.out.w;
    const auto first_at = [down = p.down](int64_t output, int64_t padding, int up) {
      return first_input(output * down - padding, up);
    };
    const Channel<T> mine = channel(thread % kLanes);
    if (gated) {
      const detail::Gate& g = p.gate;
      upsample(
          {gate_filter, gate_taps, g.up, first_at(y0, g.top, g.up), first_at(x0, g.left, g.up), tiling.gate},
          tiling.high, first, high, [&](int64_t y, int64_t x) { return mine.read_gate(y, x); },
          [gate](int i, int, int, const Values& sums) { gate[i] = sums; });
    }
    const auto activate = [=, activation = Activate<F>(p)](int i, int, int, Values sums) {
      for (int k = 0; k < kLanes; ++k) {
        sums.values[k] = gated ? activation(sums.values[k], gate[i].values[k]) : activation(sums.values[k]);
      }
      high[i] = sums;
    };
    upsample(
        {up_filter, up_taps, p.up, first_at(y0, p.top, p.up), first_at(x0, p.left, p.up), tiling.in}, tiling.high,
        first, high, [&](int64_t y, int64_t x) { return mine.read(y, x); }, activate);

    const auto keep = [first](int i, int, int, const Values& sums) { first[i] = sums; };
    const auto write = [&](int, int row, int column, const Values& sums) {
      for (int k = 0; k < kLanes; ++k) channel(k).write(y0 + row, x0 + column, sums.values[k]);
    };
    const Axis down_y{down_filter.height(), 1, p.down, 0};
    const Axis down_x{down_filter.width(), 1, p.down, 0};
    if (down_filter.separable()) {
      filter_pass(high, tiling.high.w, down_taps, down_y, {}, {tiling.out.h, tiling.high.w}, keep);
      filter_pass(first, tiling.high.w, down_taps, {}, down_x, tiling.out, write);
    } else {
      filter_pass(high, tiling.high.w, down_taps, down_y, down_x, tiling.out, write);
    }
  }
}

template <typename T>
__global__ void __launch_bounds__(kBlockThreads) direct_kernel(const __grid_constant__ Params params) {
  using F = Compute<T>;
  const FilteredLReluProblem& p = params.problem;
  const Activate<F> activate(p);
  for (int64_t i = grid_thread(); i < p.y.n * p.y.c * p.y.h * p.y.w; i += grid_threads()) {
    const Position at = position_of(p.y, i);
    const Channel<T> channel(p, at.n, at.c);
    const auto input = [&](int64_t y, int64_t x) { return channel.read(y, x); };
    const auto gate = [&](int64_t y, int64_t x) { return channel.read_gate(y, x); };
    const auto high = [&](int64_t y, int64_t x) {
      const detail::Gate& g = p.gate;
      const F t = resample<F>(params.up_filter, y - p.top, x - p.left, p.up, p.up, input);
      if (g.up == 0) return activate(t);
      return activate(t, resample<F>(params.gate_filter, y - g.top, x - g.left, g.up, g.up, gate));
    };
    channel.write(at.y, at.x, resample<F>(params.down_filter, at.y * p.down, at.x * p.down, 1, 1, high));
  }
}

int64_t shared_bytes(const Params& params, int64_t packs) {
  return 16 * packs + 4 * (int64_t{params.up_filter.count()} + params.down_filter.count() + params.gate_filter.count());
}

/// Sets the largest square tile that fits in shared memory, if any does.
bool choose_tiling(Params& params) {
  const FilteredLReluProblem& p = params.problem;
  for (int64_t side = 16; side >= 1; side /= 2) {
    const int64_t out_h = std::min(side, p.y.h);
    const int64_t out_w = std::min(side, p.y.w);
    const int64_t high_h = (out_h - 1) * p.down + p.down_filter.height;
    const int64_t high_w = (out_w - 1) * p.down + p.down_filter.width;
    int64_t first = out_h * high_w;
    int64_t second = high_h * high_w;
    const auto size = [](int64_t h, int64_t w) { return Size{static_cast<int>(h), static_cast<int>(w)}; };
    const auto make_room_for = [&](const detail::Filter& filter, int up) {
      const int64_t in_h = ceil_div(high_h + filter.height - 1, up);
      const int64_t in_w = ceil_div(high_w + filter.width - 1, up);
      first = std::max(first, in_h * (filter.separable ? high_w : in_w));
      second = std::max(second, in_h * in_w);
      return size(in_h, in_w);
    };
    const Size in = make_room_for(p.up_filter, p.up);
    const Size gate = p.gated() ? make_room_for(p.gate.filter, p.gate.up) : Size{};
    const int64_t gate_buffer = p.gated() ? high_h * high_w : 0;
    if (shared_bytes(params, first + second + gate_buffer) > kSharedBytes) continue;
    params.tiling = {in,
                     gate,
                     size(high_h, high_w),
                     size(out_h, out_w),
                     static_cast<int>(first),
                     static_cast<int>(second),
                     static_cast<int>(gate_buffer)};
    return true;
  }
  return false;
}

}  // namespace

cudaError_t filtered_lrelu_generic(const FilteredLReluProblem& problem, cudaStream_t stream) {
  Params params{problem,
                {problem.up_filter, problem.flip},
                {problem.down_filter, problem.flip},
                {problem.gate.filter, problem.gate.flip},
                {}};
  const Map& y = problem.y;
  return with_scalar(problem.scalar, [&](auto type) {
    using T = decltype(type);
    if (!choose_tiling(params)) {
      direct_kernel<T><<<grid_for_threads(y.n * y.c * y.h * y.w), kBlockThreads, 0, stream>>>(params);
      return cudaGetLastError();
    }
    const Tiling& tiling = params.tiling;
    const int64_t tiles =
        y.n * ceil_div(y.c, kPer16Bytes<Compute<T>>) * ceil_div(y.h, tiling.out.h) * ceil_div(y.w, tiling.out.w);
    const auto bytes =
        static_cast<int>(shared_bytes(params, tiling.first_buffer + tiling.second_buffer + tiling.gate_buffer));
    cudaFuncSetAttribute(tiled_kernel<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes);
    tiled_kernel<T><<<grid_of(tiles), kBlockThreads, bytes, stream>>>(params);
    return cudaGetLastError();
  });
}

}  // namespace gan::ops::cuda
