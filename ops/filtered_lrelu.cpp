#include "ops/filtered_lrelu.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>

#include "ops/bias_act.h"
#include "ops/detail/calls.h"
#include "ops/detail/operator.h"
#include "ops/upfirdn2d.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kOp = "filtered_lrelu";

FilteredLReluOptions gather(const OptionalTensor& fu, const OptionalTensor& fd, const OptionalTensor& b, int64_t up,
                            int64_t down, at::IntArrayRef padding, double gain, double slope,
                            std::optional<double> clamp, bool flip_filter) {
  TORCH_CHECK(padding.size() == 4, kOp, ": padding must be [left, right, top, bottom], but is ", padding);
  return {fu, fd, b, up, down, {padding[0], padding[1], padding[2], padding[3]}, gain, slope, clamp, flip_filter};
}

/// Checks the options, for the first `channels` of x, and gives the result's height and width.
std::array<int64_t, 2> check(const at::Tensor& x, int64_t channels, const FilteredLReluOptions& o) {
  if (given(o.b)) check_companion(kOp, "b", *o.b, x, {channels}, x.scalar_type());
  TORCH_CHECK(o.gain > 0, kOp, ": gain must be above 0, but is ", o.gain);
  TORCH_CHECK(o.slope >= 0, kOp, ": slope must be at least 0, but is ", o.slope);
  clamp_or_infinity(kOp, o.clamp);
  const FilterSize up_taps = check_filter(kOp, "fu", o.fu, x);
  const FilterSize down_taps = check_filter(kOp, "fd", o.fd, x);
  const int64_t height = resampled_size(kOp, x.size(2), o.up, 1, o.padding[2], o.padding[3], up_taps.height);
  const int64_t width = resampled_size(kOp, x.size(3), o.up, 1, o.padding[0], o.padding[1], up_taps.width);
  return {resampled_size(kOp, height, 1, o.down, 0, 0, down_taps.height),
          resampled_size(kOp, width, 1, o.down, 0, 0, down_taps.width)};
}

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
  const FilteredLReluOptions options = gather(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
  check_map(kOp, x);
  check(x, x.size(1), options);
  return evaluate(x.to(compute_type(x)), options).to(x.scalar_type());
}

at::Tensor modulated_decomposition(const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale,
                                   const at::Tensor& out_scale, int64_t out_channels, const OptionalTensor& fu,
                                   const OptionalTensor& fd, const OptionalTensor& b, int64_t up, int64_t down,
                                   at::IntArrayRef padding, double gain, double slope, std::optional<double> clamp,
                                   bool flip_filter) {
  const FilteredLReluOptions options = gather(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
  const int64_t channels = check_scales(x, mix, in_scale, out_scale, out_channels);
  check(x, channels, options);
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
  const auto [height, width] = check(x, channels, o);
  Call<FilteredLReluProblem> call;
  call.result = empty_map_like(x, out_channels, height, width);
  call.problem = {.scalar = scalar_of(kOp, x),
                  .x = map_of(x),
                  .y = map_of(call.result),
                  .channels = channels,
                  .bias = call.held.dense(o.b),
                  .in_scale = nullptr,
                  .out_scale = nullptr,
                  .in_scale_stride = 0,
                  .out_scale_stride = 0,
                  .up_filter = call.held.filter(o.fu, x),
                  .down_filter = call.held.filter(o.fd, x),
                  .up = static_cast<int>(o.up),
                  .down = static_cast<int>(o.down),
                  .left = o.padding[0],
                  .top = o.padding[2],
                  .flip = o.flip_filter,
                  .gain = o.gain,
                  .slope = o.slope,
                  .clamp = clamp_or_infinity(kOp, o.clamp)};
  return call;
}

std::string signature(const std::string& first_arguments) {
  return "(" + first_arguments +
         ", Tensor? fu=None, Tensor? fd=None, Tensor? b=None, int up=1, int down=1, int[4] padding=0, "
         "float gain=1.4142135623730951, float slope=0.2, float? clamp=None, bool flip_filter=False) -> Tensor";
}

const Operator kFilteredLRelu(kOp, signature("Tensor x"), decomposition);
const Operator kModulated("modulated_filtered_lrelu",
                          signature("Tensor x, Tensor? mix, Tensor in_scale, Tensor out_scale, int out_channels"),
                          modulated_decomposition);

}  // namespace

Call<FilteredLReluProblem> prepare_filtered_lrelu(const at::Tensor& x, const OptionalTensor& fu,
                                                  const OptionalTensor& fd, const OptionalTensor& b, int64_t up,
                                                  int64_t down, at::IntArrayRef padding, double gain, double slope,
                                                  std::optional<double> clamp, bool flip_filter) {
  check_map(kOp, x);
  return prepare(x, x.size(1), x.size(1), gather(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter));
}

Call<FilteredLReluProblem> prepare_modulated_filtered_lrelu(
    const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale, const at::Tensor& out_scale,
    int64_t out_channels, const OptionalTensor& fu, const OptionalTensor& fd, const OptionalTensor& b, int64_t up,
    int64_t down, at::IntArrayRef padding, double gain, double slope, std::optional<double> clamp, bool flip_filter) {
  Call<FilteredLReluProblem> call = prepare(x, check_scales(x, mix, in_scale, out_scale, out_channels), out_channels,
                                            gather(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter));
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
