// What ConvLayer and the norms share with their routes on CUDA.
#pragma once

#include <tuple>

#include "ops/conv_layer.h"
#include "ops/detail/arguments.h"

namespace gan::ops::detail {

inline constexpr const char* kConvLayerName = "conv_layer";

/// How many pixels of border a convolution is given as data, and how many zeros it adds on every side by itself.
struct Margins {
  int64_t before = 0, after = 0, zeros = 0;
};
Margins margins_of(const at::Tensor& weight, Border border);

/// The convolution alone, of a channels-last map that has its border.
at::Tensor convolve(const at::Tensor& x, const at::Tensor& weight, const ConvGeometry& geometry);

/// Rearranges the weights into the layout of FusedConvProblem::packed.
at::Tensor pack_for_patches(const at::Tensor& weight, bool doubled);

void check_group_norm(const at::Tensor& x, const NormStep& norm);
/// group_norm's decomposition, for the cases that a backend has no kernel for.
at::Tensor library_group_norm(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                              const OptionalTensor& input_bias, int64_t groups, double eps, bool silu);

void check_add_layer_norm(const at::Tensor& x, const at::Tensor& branch, const at::Tensor& weight,
                          const at::Tensor& bias);
std::tuple<at::Tensor, at::Tensor> library_add_layer_norm(const at::Tensor& x, const at::Tensor& branch,
                                                          const at::Tensor& weight, const at::Tensor& bias,
                                                          at::ScalarType type);

void check_conv_layer(const Features& features, const at::Tensor& weight, const ConvGeometry& geometry,
                      const ConvSteps& steps);
/// ConvLayer's decomposition into the other operators. It has no use for the packed weights.
Features library_conv_layer(const Features& features, const at::Tensor& weight, const at::Tensor& packed,
                            const ConvGeometry& geometry, const ConvSteps& steps);

/// The schemas spell a ConvGeometry as [stride, border, doubled].
inline ConvGeometry geometry_of(at::IntArrayRef numbers) {
  TORCH_CHECK(numbers.size() == 3 && numbers[0] >= 1, kConvLayerName, ": ", numbers, " is no geometry");
  return {numbers[0], static_cast<Border>(numbers[1]), numbers[2] != 0};
}

/// The schema of conv_layer spells its structs out. This gathers and checks them for `kRoute`, and returns the map and
/// its moments. `norm` is empty, or the weight, the bias and perhaps the input bias.
template <auto kRoute>
std::tuple<at::Tensor, OptionalTensor> conv_layer_by(const at::Tensor& x, const OptionalTensor& moments,
                                                     const at::Tensor& weight, const OptionalTensor& packed,
                                                     at::IntArrayRef geometry, at::TensorList norm, int64_t groups,
                                                     double eps, bool silu, const OptionalTensor& bias, double slope,
                                                     double gain, const OptionalTensor& base, bool scales_base,
                                                     bool measure, const OptionalTensor& slopes) {
  const Features features{x, moments.value_or(at::Tensor())};
  ConvSteps steps{std::nullopt, bias, slope, gain, base, scales_base, measure, slopes};
  if (!norm.empty()) {
    steps.norm = {norm[0], norm.at(1), {groups, eps, silu, norm.size() > 2 ? OptionalTensor(norm[2]) : std::nullopt}};
  }
  check_conv_layer(features, weight, geometry_of(geometry), steps);
  const Features y = kRoute(features, weight, packed.value_or(at::Tensor()), geometry_of(geometry), steps);
  return {y.map, if_defined(y.moments)};
}

}  // namespace gan::ops::detail
