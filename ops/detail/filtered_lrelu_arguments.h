// What filtered_lrelu, its modulated form and its gradient share.
#pragma once

#include <string>

#include "ops/detail/arguments.h"
#include "ops/filtered_lrelu.h"

namespace gan::ops::detail {

inline constexpr const char* kFilteredLReluName = "filtered_lrelu";

/// A schema whose last arguments are the options.
std::string filtered_lrelu_signature(const std::string& first_arguments, const std::string& results = "Tensor");

FilteredLReluOptions filtered_lrelu_options(const OptionalTensor& fu, const OptionalTensor& fd, const OptionalTensor& b,
                                            int64_t up, int64_t down, at::IntArrayRef padding, double gain,
                                            double slope, std::optional<double> clamp, bool flip_filter);

/// Checks the options, for the first `channels` of x, and gives the result's height and width.
std::array<int64_t, 2> check_filtered_lrelu(const at::Tensor& x, int64_t channels, const FilteredLReluOptions& o);

/// The problem of making y from x, with no scales.
FilteredLReluProblem describe_filtered_lrelu(const at::Tensor& x, const at::Tensor& y, int64_t channels,
                                             const FilteredLReluOptions& o, Held& held);

/// Checks what the modulated form adds, and gives the number of channels that count.
int64_t check_scales(const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale,
                     const at::Tensor& out_scale, int64_t out_channels);

void add_scales(FilteredLReluProblem& problem, const OptionalTensor& mix, const at::Tensor& in_scale,
                const at::Tensor& out_scale, Held& held);

}  // namespace gan::ops::detail
