#include "ops/filtered_lrelu.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>

#include "ops/bias_act.h"
#include "ops/detail/calls.h"
#include "ops/detail/filtered_lrelu_arguments.h"
#include "ops/detail/operator.h"
#include "ops/autograd/autograd.h"
#include "ops/upfirdn2d.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kOp = "filtered_lrelu";

/// Checks what the modulated form adds, and gives the number of channels that count.
int64_t check_scales(const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale,
                     const at::Tensor& out_scale, int64_t out_channels) {
  check_map(kOp, x);
  if (given(mix)) check_companion(kOp, "mix", *mix, x, {mix->size(0), x.size(1), 1, 1}, x.scalar_type());
  const int64_t available = given(mix) ? mix->size(0) : x.size(1);
  TORCH_CHECK(in_scale.dim() == 2 && in_scale.size(1) <= available, kOp, ": in_scale must be [N,C] with C at most ",
              available, ", but has shape ", in_scale.sizes());
  const int64_t channels = in_scale.size(1);
  check_companion(kOp, "in_scale", in_scale, x, {x.size(0), channels}, at::kFloat);
  check_companion(kOp, "out_scale", out_scale, x, {x.size(0), channels}, at::kFloat);
  TORCH_CHECK(out_channels >= channels, kOp, ": out_channels must be at least ", channels, ", but is ", out_channels);
  return channels;
}

/// The definition, on a map that is already in its compute type.
at::Tensor evaluate(const at::Tensor& x, const FilteredLReluOptions& o) {
  const ReferenceScope stock_operators_only;
  const auto up_gain = static_cast<double>(o.up * o.up);
  at::Tensor t = given(o.b) ? x.add(o.b->reshape({x.size(1), 1, 1})) : x;
  t = upfirdn2d(t, o.fu, {.up = {o.up, o.up}, .padding = o.padding, .flip_filter = o.flip_filter, .gain = up_gain});
  t = bias_act(t, std::nullopt, {.act = "lrelu", .alpha = o.slope, .gain = o.gain, .clamp = o.clamp});
  return upfirdn2d(t, o.fd, {.down = {o.down, o.down}, .flip_filter = o.flip_filter});
}

at::Tensor decomposition(const at::Tensor& x, const OptionalTensor& fu, const OptionalTensor& fd,
                         const OptionalTensor& b, int64_t up, int64_t down, at::IntArrayRef padding, double gain,
                         double slope, std::optional<double> clamp, bool flip_filter) {
  const FilteredLReluOptions options =
      filtered_lrelu_options(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
  check_map(kOp, x);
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

const Operator kFilteredLRelu(kOp, filtered_lrelu_signature("Tensor x"), decomposition, filtered_lrelu_with_gradients);
const Operator kModulated(
    "modulated_filtered_lrelu",
    filtered_lrelu_signature("Tensor x, Tensor? mix, Tensor in_scale, Tensor out_scale, int out_channels"),
    modulated_decomposition);

}  // namespace

Call<FilteredLReluProblem> prepare_filtered_lrelu(const at::Tensor& x, const OptionalTensor& fu,
                                                  const OptionalTensor& fd, const OptionalTensor& b, int64_t up,
                                                  int64_t down, at::IntArrayRef padding, double gain, double slope,
                                                  std::optional<double> clamp, bool flip_filter) {
  check_map(kOp, x);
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
  const Held::Rows in = call.held.rows(in_scale);
  const Held::Rows out = call.held.rows(out_scale);
  call.problem.in_scale = in.data;
  call.problem.in_scale_stride = in.stride;
  call.problem.out_scale = out.data;
  call.problem.out_scale_stride = out.stride;
  call.problem.mix = call.held.dense(mix);
  return call;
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
