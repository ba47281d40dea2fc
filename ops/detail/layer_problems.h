// What the kernels of ConvLayer and of the norms on CUDA are given. Every map here is dense and channels-last.
#pragma once

#include "ops/border.h"
#include "ops/detail/problems.h"

namespace gan::ops::detail {

/// The steps before a convolution: an affine map, SiLU, doubling and the border, in that order.
struct Prologue {
  const float* affine = nullptr;  ///< [n, 2, c]: a scale and then a shift for each channel; null for none
  bool silu = false;              ///< after the affine map, and only with one
  bool doubled = false;
  Border border = Border::kZeros;
};

/// The steps after a convolution. With v = gain * lrelu(sum + bias), y is v, base + v or base + base * v.
struct Epilogue {
  const void* bias = nullptr;  ///< null for none
  float slope = 1, gain = 1;
  const void* base = nullptr;  ///< laid out as y; null for none
  bool scales_base = false;
  double* moments = nullptr;     ///< [n, parts, 2, c]: the sums of y and of its squares; null if they are not wanted
  const void* slopes = nullptr;  ///< one for each channel of y, in the place of `slope`, aligned as a map; or null
};

/// y is the prologue of x, with `margin` pixels of border above and on the left, and the rest below and on the right.
struct PrologueProblem {
  Scalar scalar;
  Map x, y;
  Prologue prologue;
  int margin;
};

/// An epilogue as a pass of its own. Without `terms` it works on y in place, and with nothing to change y is only read.
struct EpilogueProblem {
  Scalar scalar;
  Map y;
  Epilogue epilogue;
  const void* terms = nullptr;  ///< `splits` maps like y, which add up to the convolution
  int splits = 1;
};

/// Turns a map's moments into group_norm's scale and shift, `affine`. The three vectors are [x.c] of `scalar`.
struct NormAffineProblem {
  Scalar scalar;
  Map x;
  const double* moments;
  int64_t parts;
  const void *weight, *bias;
  const void* input_bias;  ///< null for none
  int64_t groups;
  double eps;
  float* affine;
};

/// A whole 3x3 layer with stride 1 in float16. Both maps have a multiple of 8 channels.
struct FusedConvProblem {
  Map x, y;
  int64_t channels;  ///< the channels of y that are not padding, and so have a bias
  /// The weights, as [phase, y.c / 64, x.c / 32, tap row, tap column, 2 depths, 8 rows of tiles, 2 tiles, 8 outputs, 8
  /// inputs], rounded up with zeros. A doubled map has four phases of 2x2 taps, and any other has one of 3x3.
  const void* packed;
  Prologue prologue;
  Epilogue epilogue;
  int splits = 1;  ///< the parts that the input channels are cut into. Each makes a map like y, one after the other
};

constexpr int kPackedOutputs = 64, kPackedInputs = 32;

/// The arguments of add_layer_norm. All are contiguous, with `branch` and `normed` in float16.
struct AddLayerNormProblem {
  int64_t rows, columns;
  const float* x;
  const void* branch;
  const float *weight, *bias;
  float* sum;
  void* normed;
};

constexpr double kLayerNormEps = 1e-5;
constexpr int64_t kMostLayerNormColumns = 1024;

}  // namespace gan::ops::detail
