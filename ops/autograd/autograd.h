// The autograd kernels of the operators that have fused gradients. The arguments are those of the operator's schema.
#pragma once

#include <string_view>

#include "ops/detail/arguments.h"
#include "ops/filtered_lrelu.h"
#include "ops/styled_act.h"
#include "ops/upfirdn2d.h"

namespace gan::ops::detail {

at::Tensor bias_act_with_gradients(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                                   std::optional<double> alpha, std::optional<double> gain,
                                   std::optional<double> clamp);

at::Tensor upfirdn2d_with_gradients(const at::Tensor& x, const OptionalTensor& f, at::IntArrayRef up,
                                    at::IntArrayRef down, at::IntArrayRef padding, bool flip_filter, double gain);

at::Tensor filtered_lrelu_with_gradients(const at::Tensor& x, const OptionalTensor& fu, const OptionalTensor& fd,
                                         const OptionalTensor& b, int64_t up, int64_t down, at::IntArrayRef padding,
                                         double gain, double slope, std::optional<double> clamp, bool flip_filter);

at::Tensor modulated_with_gradients(const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale,
                                    const at::Tensor& out_scale, int64_t out_channels, const OptionalTensor& fu,
                                    const OptionalTensor& fd, const OptionalTensor& b, int64_t up, int64_t down,
                                    at::IntArrayRef padding, double gain, double slope, std::optional<double> clamp,
                                    bool flip_filter);

// These two take the gathered arguments, as ops/detail/styled_calls.h gives them.
at::Tensor blur_styled_act_with_gradients(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                                          const OptionalTensor& style);
Styled styled_act_with_gradients(const at::Tensor& x, const StyledActivation& activation, const OptionalTensor& style,
                                 const std::optional<StyledRgb>& rgb);

/// The gradient of x in filtered_lrelu(x, options).
at::Tensor filtered_lrelu_backward(const at::Tensor& dy, const at::Tensor& x, const FilteredLReluOptions& options);

/// Gathers upfirdn2d's schema arguments into its options, and checks the lengths of the lists.
Upfirdn2dOptions upfirdn2d_options(at::IntArrayRef up, at::IntArrayRef down, at::IntArrayRef padding, bool flip_filter,
                                   double gain);

/// The gradient of upfirdn2d(x, f, options), for an x of that shape.
at::Tensor transposed_upfirdn2d(const at::Tensor& dy, const OptionalTensor& f, const Upfirdn2dOptions& options,
                                at::IntArrayRef x_shape);

}  // namespace gan::ops::detail
