#include "ops/filtered_lrelu.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>

#include "ops/autograd/autograd.h"
#include "ops/bias_act.h"
#include "ops/conv2d.h"
#include "ops/detail/calls.h"
#include "ops/detail/filtered_lrelu_arguments.h"
#include "ops/detail/operator.h"
#include "ops/upfirdn2d.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kModulatedName = "modulated_filtered_lrelu";

/// The definition, on a map that is already in its compute type.
at::Tensor evaluate(const at::Tensor& x, const FilteredLReluOptions& o) {
  const ReferenceScope stock_operators_only;
  const auto up_gain = static_cast<double>(o.up * o.up);
  at::Tensor t = given(o.b) ? x.add(o.b->reshape({x.size(1), 1, 1})) : x;
  t = upfirdn2d(t, o.fu, {.up = {o.up, o.up}, .padding = o.padding, .flip_filter = o.flip_filter, .gain = up_gain});
  t = bias_act(t, std::nullopt, {.act = "lrelu", .alpha = o.slope, .gain = o.gain, .clamp = o.clamp});
  return upfirdn2d(t, o.fd, {.down = {o.down, o.down}, .flip_filter = o.flip_filter});
}

at::Tensor filtered_lrelu_decomposition(const at::Tensor& x, const OptionalTensor& fu, const OptionalTensor& fd,
                                        const OptionalTensor& b, int64_t up, int64_t down, at::IntArrayRef padding,
                                        double gain, double slope, std::optional<double> clamp, bool flip_filter) {
  const FilteredLReluOptions options =
      filtered_lrelu_options(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
  check_map(kFilteredLReluName, x);
  check_filtered_lrelu(x, x.size(1), options);
  return evaluate(x.to(compute_type(x)), options).to(x.scalar_type());
}

at::Tensor modulated_decomposition(const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale,
                                   const at::Tensor& out_scale, int64_t out_channels, const OptionalTensor& fu,
                                   const OptionalTensor& fd, const OptionalTensor& b, int64_t up, int64_t down,
                                   at::IntArrayRef padding, double gain, double slope, std::optional<double> clamp,
                                   bool flip_filter) {
  const FilteredLReluOptions options =
      filtered_lrelu_options(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
  const int64_t channels = check_scales(x, mix, in_scale, out_scale, out_channels);
  check_filtered_lrelu(x, channels, options);
  const auto scaled = [](const at::Tensor& map, const at::Tensor& scale) {
    return map.mul(scale.unsqueeze(2).unsqueeze(3));
  };
  const at::Tensor mixed = given(mix) ? at::conv2d(x, *mix) : x;
  const at::Tensor y = scaled(evaluate(scaled(mixed.narrow(1, 0, channels), in_scale), options), out_scale);
  return at::constant_pad_nd(y.to(x.scalar_type()), {0, 0, 0, 0, 0, out_channels - channels})
      .contiguous(x.suggest_memory_format());
}

Call<FilteredLReluProblem> prepare(const at::Tensor& x, int64_t channels, int64_t out_channels,
                                   const FilteredLReluOptions& o) {
  const auto [height, width] = check_filtered_lrelu(x, channels, o);
  Call<FilteredLReluProblem> call;
  call.result = empty_map_like(x, out_channels, height, width);
  call.problem = describe_filtered_lrelu(x, call.result, channels, o, call.held);
  return call;
}

const Operator kFilteredLRelu(kFilteredLReluName, filtered_lrelu_signature("Tensor x"), filtered_lrelu_decomposition,
                              filtered_lrelu_with_gradients);
const Operator kModulated(
    kModulatedName,
    filtered_lrelu_signature("Tensor x, Tensor? mix, Tensor in_scale, Tensor out_scale, int out_channels"),
    modulated_decomposition, modulated_with_gradients);

Call<FilteredLReluProblem> prepare_filtered_lrelu(const at::Tensor& x, const OptionalTensor& fu,
                                                  const OptionalTensor& fd, const OptionalTensor& b, int64_t up,
                                                  int64_t down, at::IntArrayRef padding, double gain, double slope,
                                                  std::optional<double> clamp, bool flip_filter) {
  check_map(kFilteredLReluName, x);
  return prepare(x, x.size(1), x.size(1),
                 filtered_lrelu_options(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter));
}

Call<FilteredLReluProblem> prepare_modulated_filtered_lrelu(
    const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale, const at::Tensor& out_scale,
    int64_t out_channels, const OptionalTensor& fu, const OptionalTensor& fd, const OptionalTensor& b, int64_t up,
    int64_t down, at::IntArrayRef padding, double gain, double slope, std::optional<double> clamp, bool flip_filter) {
  Call<FilteredLReluProblem> call =
      prepare(x, check_scales(x, mix, in_scale, out_scale, out_channels), out_channels,
              filtered_lrelu_options(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter));
  add_scales(call.problem, mix, in_scale, out_scale, call.held);
  return call;
}

/// Binds a kernel to modulated_filtered_lrelu. Its `mix` runs first as a separate convolution, unless
/// `kLaunchWithMix(problem, device)` says that it has taken the whole problem.
template <auto kRun, auto kLaunchWithMix, typename Prepare = decltype(&prepare_modulated_filtered_lrelu)>
struct BindModulated;

template <auto kRun, auto kLaunchWithMix, typename... Rest>
struct BindModulated<kRun, kLaunchWithMix,
                     Call<FilteredLReluProblem> (*)(const at::Tensor&, const OptionalTensor&, Rest...)> {
  static at::Tensor run(const at::Tensor& x, const OptionalTensor& mix, Rest... rest) {
    if (given(mix)) {
      const auto call = prepare_modulated_filtered_lrelu(x, mix, rest...);
      if (call.result.numel() == 0 || kLaunchWithMix(call.problem, x.device())) return call.result;
    }
    return Bind<prepare_modulated_filtered_lrelu, kRun>::run(given(mix) ? ops::conv2d(x, *mix, 0) : x, std::nullopt,
                                                             rest...);
  }
};

bool decline_mix(const FilteredLReluProblem&, at::Device) { return false; }

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_filtered_lrelu, cpu::filtered_lrelu, GAN_CUDA_KERNEL(filtered_lrelu)>(m, kFilteredLReluName);
  m.impl(kModulatedName, c10::DispatchKey::Meta, &Bind<prepare_modulated_filtered_lrelu, kRunNothing>::run);
  m.impl(kModulatedName, c10::DispatchKey::CPU, &BindModulated<kRunOnCpu<cpu::filtered_lrelu>, decline_mix>::run);
#ifdef GAN_WITH_CUDA
  m.impl(kModulatedName, c10::DispatchKey::CUDA,
         &BindModulated<kLaunch<cuda::filtered_lrelu>, kTryLaunch<cuda::filtered_lrelu>>::run);
#endif
}

}  // namespace detail

at::Tensor filtered_lrelu(const at::Tensor& x, const FilteredLReluOptions& options) {
  const auto& [fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter] = options;
  return detail::kFilteredLRelu(x, fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
}

at::Tensor modulated_filtered_lrelu(const at::Tensor& x, const at::Tensor& in_scale, const at::Tensor& out_scale,
                                    int64_t out_channels, const FilteredLReluOptions& options,
                                    const std::optional<at::Tensor>& mix) {
  const auto& [fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter] = options;
  return detail::kModulated(x, mix, in_scale, out_scale, out_channels, fu, fd, b, up, down, padding, gain, slope, clamp,
                            flip_filter);
}

}  // namespace gan::ops
