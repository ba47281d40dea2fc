// The step between an operator's tensors and a kernel's pointers, which is the same for every backend: check the
// arguments, allocate the result, and describe the problem. The arguments are those of the operator's schema.
#pragma once

#include <ATen/core/Tensor.h>

#include <memory>
#include <optional>
#include <string_view>
#include <tuple>

#include "ops/detail/arguments.h"
#include "ops/detail/bias_gradient.h"
#include "ops/detail/problems.h"

namespace gan::ops::detail {

template <typename Problem, typename Result = at::Tensor>
struct Call {
  Problem problem{};
  Result result;
  Held held;
};

/// The result of a gradient's kernel.
struct Gradient {
  at::Tensor map;
  std::unique_ptr<BiasGradient> bias;  ///< null if it is not wanted
};

Call<BiasActProblem> prepare_bias_act(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                                      std::optional<double> alpha, std::optional<double> gain,
                                      std::optional<double> clamp);

Call<BiasActProblem, Gradient> prepare_bias_act_gradient(const at::Tensor& dy, const OptionalTensor& dy2,
                                                         const at::Tensor& kept, const OptionalTensor& b, int64_t dim,
                                                         std::string_view act, std::optional<double> alpha,
                                                         std::optional<double> gain, std::optional<double> clamp,
                                                         bool sum);

Call<Upfirdn2dProblem> prepare_upfirdn2d(const at::Tensor& x, const OptionalTensor& f, at::IntArrayRef up,
                                         at::IntArrayRef down, at::IntArrayRef padding, bool flip_filter, double gain);

Call<FilteredLReluProblem> prepare_filtered_lrelu(const at::Tensor& x, const OptionalTensor& fu,
                                                  const OptionalTensor& fd, const OptionalTensor& b, int64_t up,
                                                  int64_t down, at::IntArrayRef padding, double gain, double slope,
                                                  std::optional<double> clamp, bool flip_filter);

Call<FilteredLReluProblem, Gradient> prepare_filtered_lrelu_gradient(const at::Tensor& v, bool transposed, bool sum,
                                                                     const at::Tensor& x, const OptionalTensor& fu,
                                                                     const OptionalTensor& fd, const OptionalTensor& b,
                                                                     int64_t up, int64_t down, at::IntArrayRef padding,
                                                                     double gain, double slope,
                                                                     std::optional<double> clamp, bool flip_filter);

Call<FilteredLReluProblem> prepare_modulated_filtered_lrelu(
    const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale, const at::Tensor& out_scale,
    int64_t out_channels, const OptionalTensor& fu, const OptionalTensor& fd, const OptionalTensor& b, int64_t up,
    int64_t down, at::IntArrayRef padding, double gain, double slope, std::optional<double> clamp, bool flip_filter);

Call<ToPixelsProblem, std::tuple<at::Tensor, at::Tensor>> prepare_to_pixels(
    const at::Tensor& x, const at::Tensor& weight, const at::Tensor& scale, const at::Tensor& bias,
    std::optional<double> clamp, double output_scale);

Call<FourierFeaturesProblem> prepare_fourier_features(const at::Tensor& pose, const at::Tensor& transform,
                                                      const at::Tensor& freqs, const at::Tensor& phases, int64_t size,
                                                      double sampling_rate, double bandwidth, int64_t out_channels,
                                                      at::ScalarType dtype);

Call<ModulationProblem, std::tuple<at::Tensor, at::Tensor>> prepare_modulation(
    const at::Tensor& ws, at::TensorList weights, at::TensorList biases, at::TensorList energies,
    at::ArrayRef<double> gains, double limit);

Call<GroupNormProblem> prepare_group_norm(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                                          const OptionalTensor& input_bias, int64_t groups, double eps, bool silu);

/// group_norm's decomposition, for the cases that a backend has no kernel for.
at::Tensor library_group_norm(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                              const OptionalTensor& input_bias, int64_t groups, double eps, bool silu);

/// Checks conv2d's arguments, and says whether they are dense, channels-last, 3x3 and padded by at most 2.
bool is_conv3x3(const at::Tensor& x, const at::Tensor& weight, int64_t padding);
Call<Conv3x3Problem> prepare_conv3x3(const at::Tensor& x, const at::Tensor& weight, int64_t padding);

/// An uninitialised tensor with the shape and the layout of conv2d's result.
at::Tensor empty_conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding);

/// conv2d through libtorch: a matrix product for a 1x1 kernel on a channels-last map, and otherwise a convolution.
at::Tensor library_conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding);

inline at::Tensor first_result(const at::Tensor& result) { return result; }
inline at::Tensor first_result(const std::tuple<at::Tensor, at::Tensor>& result) { return std::get<0>(result); }
inline at::Tensor first_result(const Gradient& result) { return result.map; }

/// What the operator returns once its kernel has run.
template <typename Result>
Result finish(const Result& result) {
  return result;
}
inline std::tuple<at::Tensor, at::Tensor> finish(const Gradient& result) {
  return {result.map, result.bias ? result.bias->total(result.map) : result.map.new_empty({0})};
}

/// Binds a kernel to an operator. `run` has the operator's signature. It prepares the call and, unless the result is
/// empty, calls `kLaunch(problem, device)`.
template <auto kPrepare, auto kLaunch>
struct Bind;

template <typename Problem, typename Result, typename... Arguments, Call<Problem, Result> (*kPrepare)(Arguments...),
          auto kLaunch>
struct Bind<kPrepare, kLaunch> {
  static auto run(Arguments... arguments) {
    const Call<Problem, Result> call = kPrepare(arguments...);
    const at::Tensor result = first_result(call.result);
    if (result.numel() > 0) kLaunch(call.problem, result.device());
    return finish(call.result);
  }
};

/// Binds a kernel to modulated_filtered_lrelu. Its `mix` runs first as a separate convolution, unless
/// `kLaunchMixed(problem, device)` says that it has taken the whole problem.
template <auto kLaunch, auto kLaunchMixed, typename Prepare = decltype(&prepare_modulated_filtered_lrelu)>
struct BindModulated;

template <auto kLaunch, auto kLaunchMixed, typename... Rest>
struct BindModulated<kLaunch, kLaunchMixed,
                     Call<FilteredLReluProblem> (*)(const at::Tensor&, const OptionalTensor&, Rest...)> {
  static at::Tensor run(const at::Tensor& x, const OptionalTensor& mix, Rest... rest) {
    if (given(mix)) {
      const auto call = prepare_modulated_filtered_lrelu(x, mix, rest...);
      if (call.result.numel() == 0 || kLaunchMixed(call.problem, x.device())) return call.result;
    }
    return Bind<prepare_modulated_filtered_lrelu, kLaunch>::run(given(mix) ? library_conv2d(x, *mix, 0) : x,
                                                                std::nullopt, rest...);
  }
};

}  // namespace gan::ops::detail
