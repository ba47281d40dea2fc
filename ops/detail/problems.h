// What a kernel is given: raw pointers and sizes that have been checked. No torch header, so that nvcc can read it.
// The public header of each operator says what it computes. A kernel is never called with an empty result.
#pragma once

#include <cstdint>
#include <vector>

namespace gan::ops::detail {

enum class Scalar { kHalf, kBFloat16, kFloat, kDouble };

/// kFromResult is for a first derivative of one of the first three: x is then the result, and alpha the slope below 0.
enum class Activation { kLinear, kRelu, kLRelu, kTanh, kSigmoid, kElu, kSelu, kSoftplus, kSwish, kFromResult };

/// An [n, c, h, w] tensor. Strides count elements; an input's can be anything, 0 included.
struct Map {
  void* data;
  int64_t n, c, h, w;
  int64_t stride_n, stride_c, stride_h, stride_w;
};

/// Row-major taps, as the caller gave them. A separable filter holds `width` taps, and height == width.
/// An absent filter is the separable [1].
struct Filter {
  const float* taps;
  int height, width;
  bool separable;
  bool on_host;
};

/// A CUDA kernel is given a filter on the host only up to this many taps, which travel with the launch.
constexpr int kMostHostTaps = 256;

/// Where a kernel may leave its result's sum for each channel, in parts. If it does not, a second pass sums the result.
class PartialSums {
 public:
  /// [outer, channels, inner] on the result's device. The kernel must write all of it.
  virtual float* allocate(int64_t outer, int64_t inner) = 0;

 protected:
  ~PartialSums() = default;
};

/// With f(v) = clamp(gain * act(v)) and v = x + bias, y is f(v), or dy * f'(v), or dy * dy2 * f''(v).
/// Each is `count` elements in a row, and element i takes bias[i / bias_step % bias_count].
struct BiasActProblem {
  Scalar scalar;
  const void* x;
  const void* bias;  ///< null for none
  void* y;
  int64_t count, bias_step, bias_count;
  Activation activation;
  double alpha, gain, clamp;  ///< clamp is infinite for none
  const void *dy = nullptr, *dy2 = nullptr;
  PartialSums* sums = nullptr;  ///< null if the sums are not wanted

  int order() const { return dy2 != nullptr ? 2 : dy != nullptr ? 1 : 0; }
};

/// The arguments of upfirdn2d. y is contiguous or channels-last.
struct Upfirdn2dProblem {
  Scalar scalar;
  Map x, y;
  Filter filter;
  int up_x, up_y, down_x, down_y;
  int64_t left, top;
  bool flip;  ///< correlate with the taps as they are; otherwise with the taps reversed
  double gain;
};

/// The pre-activation map that a gradient recomputes: upfirdn2d(x + bias, filter, up, gain = gain * up * up).
struct Gate {
  Map x;
  const void* bias;
  Filter filter;
  int up;  ///< 0 for no gate
  int64_t left, top;
  bool flip;
  double gain;
};

/// Asks a filter for ToRGB's sums in the place of y, whose data is then ignored. Each kShareChannels of y's channels
/// give a share of each colour.
struct ColourShares {
  static constexpr int kShareChannels = 32;

  int count = 0;                  ///< 0 for none
  const float* weight = nullptr;  ///< [count, inputs]
  int inputs = 0;
  float* shares = nullptr;  ///< [y.n, shares, count, y.h, y.w]
};

/// y[n, c] = out_scale[n, c] * filtered_lrelu(in_scale[n, c] * x[n, c] + bias[c]) for c < channels.
/// Further channels of x are ignored, and further channels of y are set to zero. y is contiguous or channels-last.
/// With a gate, the activation is a multiplication by the slope that clamp(lrelu()) has at the gate's value.
struct FilteredLReluProblem {
  Scalar scalar;
  Map x, y;
  int64_t channels;
  const void* bias;                           ///< [channels] of `scalar`; null for none
  const float *in_scale, *out_scale;          ///< both null for none
  int64_t in_scale_stride, out_scale_stride;  ///< from one sample's scales to the next's
  Filter up_filter, down_filter;
  int up, down;
  int64_t left, top;
  bool flip;
  double gain, slope, clamp;  ///< clamp is infinite for none
  const void* mix = nullptr;  ///< on CUDA only: [channels, x.c] of `scalar`, to multiply each pixel of x by first
  ColourShares colours{};     ///< on CUDA only
  Gate gate{};
  PartialSums* sums = nullptr;  ///< null if the sums are not wanted

  bool gated() const { return gate.up != 0; }
};

/// A 3x3 cross-correlation with stride 1 and `padding` zeros on every side. x and y are dense and channels-last.
struct Conv3x3Problem {
  Scalar scalar;
  Map x, y;
  const void* weight;  ///< [y.c, 3, 3, x.c]
  int padding;
};

/// A convolution of channels-last maps, in float16 or as bf16x3 in float32, whose pixels are whole packs of 16 bytes.
/// It is 1x1 or 3x3 with stride 1, or 3x3 and transposed with stride 2.
struct TiledConvProblem {
  /// A layer of a dense block, in float16. Its input is x's channels, a multiple of 32, and then those of `grown`. It
  /// gives gain * lrelu(sum + bias). With `residual`, which needs a slope of 1 and a gain other than 0, it adds x.
  struct DenseLayer {
    const void* bias = nullptr;  ///< null for a plain convolution
    Map grown{};
    float slope = 1, gain = 1;
    bool residual = false;
    const void* mask = nullptr;  ///< [n, h, w]: y is zero where this is; null for none
  };

  Scalar scalar;
  Map x, y;    ///< dense, apart from gaps after a pixel's channels
  Map weight;  ///< [outputs, inputs, side, side], with any strides
  int padding = 0;
  bool transposed = false;
  DenseLayer dense{};
};

/// A 1x1 convolution of dense float32 pixels.
struct Conv1x1Problem {
  const float* x;       ///< [pixels, inputs]
  const float* weight;  ///< [outputs, inputs]
  float* y;             ///< [pixels, outputs]
  int64_t pixels, inputs, outputs;
};

/// The arguments of group_norm. The three vectors are [x.c] of `scalar`.
struct GroupNormProblem {
  Scalar scalar;
  Map x, y;
  const void *weight, *bias;
  const void* input_bias;  ///< null for none
  int64_t groups;
  double eps;
  bool silu;
};

/// v[n, o] = clamp(scale[n, o] * sum over c < channels of weight[o, c] * x[n, c] + bias[o], +-clamp), and
/// bytes = trunc(clip(127.5 * output_scale * v + 128, 0, 255)).
struct ToPixelsProblem {
  Scalar scalar;
  Map x;
  int64_t channels;
  int colours;          ///< 1 to 4
  const float* weight;  ///< [colours, channels]
  const float* scale;   ///< [n, colours], with rows scale_stride apart
  int64_t scale_stride;
  const float* bias;  ///< [colours]
  float clamp, output_scale;
  uint8_t* bytes;  ///< [n, h, w, colours]
  bool* spoiled;   ///< [n], false on entry; set where a v of that sample is not finite before the clamp
};

struct ModulationLayer {
  const float *weight, *bias, *energy;  ///< `energy` is null in the last layer
  int64_t in, out;
  float gain;
};

/// The arguments of modulation. The three tables are [layers, n, width].
struct ModulationProblem {
  Map ws;  ///< [n, layers, 1, w_dim]
  std::vector<ModulationLayer> layers;
  int64_t width;
  float limit;
  float* raw_styles;  ///< scratch
  float *styles, *scales;
};

/// The arguments of fourier_features, contiguous. y is dense and channels-last; channels past `channels` are zero.
struct FourierFeaturesProblem {
  Scalar scalar;
  Map y;
  int64_t channels;
  const float *pose, *transform, *freqs, *phases;
  float sampling_rate, bandwidth;
};

/// The arguments of seeded_noise, contiguous.
struct SeededNoiseProblem {
  const int64_t* seeds;
  float* y;  ///< [samples, pixels]
  int64_t samples, pixels, layer;
};

}  // namespace gan::ops::detail
