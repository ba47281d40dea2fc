#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

#include "ops/border.h"
#include "ops/group_norm.h"

namespace gan::ops {

/// A feature map, with the moments that a group norm needs if the kernel that made the map has also summed them.
struct Features {
  at::Tensor map;
  /// Undefined, or float64 [N,parts,2,C]: the sums of each channel and of its squares, in any number of parts. It is
  /// stale once the map is changed.
  at::Tensor moments{};
};

struct ConvGeometry {
  int64_t stride = 1;
  Border border = Border::kZeros;
  bool doubled = false;  ///< each pixel is first repeated 2x2
};

/// The arguments of group_norm.
struct NormStep {
  at::Tensor weight, bias;
  GroupNormOptions options{};
};

struct ConvSteps {
  std::optional<NormStep> norm = std::nullopt;
  std::optional<at::Tensor> bias = std::nullopt;  ///< [O]
  double slope = 1;                               ///< from 0 to 1
  double gain = 1;
  std::optional<at::Tensor> base = std::nullopt;  ///< of the result's shape
  bool scales_base = false;
  bool measure = false;                             ///< a group norm comes next
  std::optional<at::Tensor> slopes = std::nullopt;  ///< [O], of any size and sign: a PReLU in the place of `slope`
};

/// A convolution with all that surrounds it in an image network. With
///   v = gain * leaky_relu(conv(border(double(norm(x)))) + bias, slope),
/// it gives v, or base + v, or with `scales_base` base + base * v.
///
/// 3x3 float16 with stride 1 is one kernel on sm_90, which sums in float32 and does what follows the bias in float16.
/// Otherwise on CUDA there is at most one pass before libtorch's convolution and one after it. On the CPU, in float64,
/// for gradients and in a ReferenceScope it is a chain of the other operators.
class ConvLayer {
 public:
  /// weight: [O,C,K,K] with K odd, or [O,1,K,K] for a depthwise layer. It must not change afterwards.
  explicit ConvLayer(const at::Tensor& weight, const ConvGeometry& geometry = {});

  /// x: [N,C,H,W] with any strides. Every tensor has the weight's type and device. The result is new, and has its
  /// channels last, possibly with gaps. On CUDA it runs on the current stream and never synchronises.
  /// Throws c10::Error, naming the argument, on a broken contract.
  Features operator()(const Features& x, const ConvSteps& steps = {}) const;

  const at::Tensor& weight() const { return weight_; }

 private:
  at::Tensor weight_;
  ConvGeometry geometry_;
  at::Tensor packed_;  ///< the weights as the fused 3x3 kernel reads them; undefined if it does not take this layer
};

}  // namespace gan::ops
