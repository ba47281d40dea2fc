// What ConvLayer and the norms share with their routes on CUDA.
#pragma once

#include "ops/conv_layer.h"

namespace gan::ops::detail {

/// How many pixels of border a convolution is given as data, and how many zeros it adds on every side by itself.
struct Margins {
  int64_t before = 0, after = 0, zeros = 0;
};
Margins margins_of(const at::Tensor& weight, Border border);

/// The convolution alone, of a channels-last map that has its border.
at::Tensor convolve(const at::Tensor& x, const at::Tensor& weight, const ConvGeometry& geometry);

/// Rearranges the weights into the layout of PatchConvProblem::packed.
at::Tensor pack_for_patches(const at::Tensor& weight, bool doubled);

void check_group_norm(const at::Tensor& x, const NormStep& norm);

void check_add_layer_norm(const at::Tensor& x, const at::Tensor& branch, const at::Tensor& weight,
                          const at::Tensor& bias);
std::tuple<at::Tensor, at::Tensor> library_add_layer_norm(const at::Tensor& x, const at::Tensor& branch,
                                                          const at::Tensor& weight, const at::Tensor& bias,
                                                          at::ScalarType type);

/// ConvLayer's kernels on CUDA. A build with CUDA sets `on_cuda` as the library loads.
class LayerKernels {
 public:
  static inline const LayerKernels* on_cuda = nullptr;

  /// The weights packed for the fused 3x3 kernel, or an undefined tensor if that kernel does not take this layer.
  virtual at::Tensor pack(const at::Tensor& weight, const ConvGeometry& geometry) const = 0;
  /// Runs the layer. Returns nullopt for a map that the kernels do not take.
  virtual std::optional<Features> run(const Features& x, const at::Tensor& weight, const at::Tensor& packed,
                                      const ConvGeometry& geometry, const ConvSteps& steps) const = 0;

 protected:
  ~LayerKernels() = default;
};

}  // namespace gan::ops::detail
