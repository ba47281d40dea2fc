// Near any x, filtered_lrelu is the linear map J = down * slopes * up, where the slopes are those of the activation at
// up(x + b). The operator
//
//     filtered_lrelu_gradient(v, transposed, sum, x, ...) -> (map, sums)
//
// gives J v or, for the backward pass, transpose(J) v; and with `sum`, that map's sum for each channel. Each is the
// other's gradient, so they serve every order. The kernels make the slopes again from x, and nothing else is kept.
#include <ATen/TensorOperators.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros_like.h>

#include "ops/autograd/autograd.h"
#include "ops/autograd/context.h"
#include "ops/detail/calls.h"
#include "ops/detail/filtered_lrelu_arguments.h"
#include "ops/detail/operator.h"

namespace gan::ops::detail {
namespace {

constexpr const char* kFilteredLReluGradientName = "filtered_lrelu_gradient";

/// Checks the arguments, and gives the result's height and width.
std::array<int64_t, 2> check_filtered_lrelu_gradient_arguments(const at::Tensor& v, bool transposed,
                                                               const at::Tensor& x, const FilteredLReluOptions& o) {
  check_map(kFilteredLReluGradientName, x);
  const std::array<int64_t, 2> in{x.size(2), x.size(3)};
  const std::array<int64_t, 2> out = check_filtered_lrelu(x, x.size(1), o);
  const auto [height, width] = transposed ? out : in;
  check_companion(kFilteredLReluGradientName, "v", v, x, {x.size(0), x.size(1), height, width}, x.scalar_type());
  return transposed ? in : out;
}

TensorPair filtered_lrelu_gradient_decomposition(const at::Tensor& v, bool transposed, bool sum, const at::Tensor& x,
                                                 const OptionalTensor& fu, const OptionalTensor& fd,
                                                 const OptionalTensor& b, int64_t up, int64_t down,
                                                 at::IntArrayRef padding, double gain, double slope,
                                                 std::optional<double> clamp, bool flip_filter) {
  const ReferenceScope stock_operators_only;
  const FilteredLReluOptions o = filtered_lrelu_options(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
  check_filtered_lrelu_gradient_arguments(v, transposed, x, o);
  const Upfirdn2dOptions going_up{
      .up = {up, up}, .padding = o.padding, .flip_filter = flip_filter, .gain = gain * static_cast<double>(up * up)};
  const Upfirdn2dOptions going_down{.down = {down, down}, .flip_filter = flip_filter};

  const at::Tensor wide = x.to(compute_type(x));
  const at::Tensor gate = upfirdn2d((given(b) ? wide + along(*b, 1, 4) : wide).detach(), fu, going_up);
  at::Tensor slopes = at::where(gate > 0, 1, at::zeros_like(gate) + slope);
  if (clamp) slopes = at::where((gate * slopes).abs() > *clamp, 0, slopes);

  at::Tensor map = v.to(compute_type(x));
  if (transposed) {
    map = transposed_upfirdn2d(map, fd, going_down, gate.sizes());
    map = transposed_upfirdn2d(map * slopes, fu, going_up, x.sizes());
  } else {
    map = upfirdn2d(upfirdn2d(map, fu, going_up) * slopes, fd, going_down);
  }
  return {map.to(x.scalar_type()).contiguous(x.suggest_memory_format()),
          sum ? sum_to_vector(map, 1).to(x.scalar_type()) : x.new_empty({0})};
}

/// transpose(J) is the same chain with the filters exchanged and reversed. Its high-rate map starts where the last tap
/// of fu first meets x.
FilteredLReluOptions transposed_chain(const at::Tensor& x, const FilteredLReluOptions& o) {
  const FilterSize up_taps = check_filter(kFilteredLReluGradientName, "fu", o.fu, x);
  const FilterSize down_taps = check_filter(kFilteredLReluGradientName, "fd", o.fd, x);
  return {.fu = o.fd,
          .fd = o.fu,
          .up = o.down,
          .down = o.up,
          .padding = {up_taps.width + down_taps.width - 2 - o.padding[0], 0,
                      up_taps.height + down_taps.height - 2 - o.padding[2], 0},
          .gain = o.gain * static_cast<double>(o.up * o.up) / static_cast<double>(o.down * o.down),
          .slope = o.slope,
          .clamp = o.clamp,
          .flip_filter = !o.flip_filter};
}

TensorPair filtered_lrelu_gradient_with_gradients(const at::Tensor& v, bool transposed, bool sum, const at::Tensor& x,
                                                  const OptionalTensor& fu, const OptionalTensor& fd,
                                                  const OptionalTensor& b, int64_t up, int64_t down,
                                                  at::IntArrayRef padding, double gain, double slope,
                                                  std::optional<double> clamp, bool flip_filter);

const Operator kFilteredLReluGradient(kFilteredLReluGradientName,
                                      filtered_lrelu_signature("Tensor v, bool transposed, bool sum, Tensor x",
                                                               "(Tensor, Tensor)"),
                                      filtered_lrelu_gradient_decomposition, filtered_lrelu_gradient_with_gradients);

/// The arguments other than the tensors that take a gradient: `options.b` is empty.
struct FilteredLReluSettings {
  FilteredLReluOptions options;
  bool transposed = false, sum = false;
};

TensorPair filtered_lrelu_gradient(const at::Tensor& v, const at::Tensor& x, const OptionalTensor& b,
                                   const FilteredLReluSettings& settings) {
  const FilteredLReluOptions& o = settings.options;
  return kFilteredLReluGradient(v, settings.transposed, settings.sum, x, o.fu, o.fd, b, o.up, o.down, o.padding, o.gain,
                                o.slope, o.clamp, o.flip_filter);
}

void keep(AutogradContext* context, const at::Tensor& x, const OptionalTensor& b,
          const FilteredLReluSettings& settings) {
  keep_settings(context, settings);
  context->save_for_backward({x, b.value_or(at::Tensor()), watched(settings.options.fu), watched(settings.options.fd)});
}

struct FilteredLRelu : torch::autograd::Function<FilteredLRelu> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const OptionalTensor& b,
                            const FilteredLReluSettings& settings) {
    keep(context, x, b, settings);
    FilteredLReluOptions options = settings.options;
    options.b = b;
    const BelowAutograd below;
    return filtered_lrelu(x, options);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const bool sum = saved[1].defined() && context->needs_input_grad(1);
    const auto [dx, db] = filtered_lrelu_gradient(gradients[0], saved[0], if_defined(saved[1]),
                                                  {kept_settings<FilteredLReluSettings>(context).options, true, sum});
    return {dx, sum ? db : at::Tensor(), {}};
  }
};

struct FilteredLReluGradient : torch::autograd::Function<FilteredLReluGradient> {
  static variable_list forward(AutogradContext* context, const at::Tensor& v, const at::Tensor& x,
                               const OptionalTensor& b, const FilteredLReluSettings& settings) {
    keep(context, x, b, settings);
    const BelowAutograd below;
    const auto [map, sums] = filtered_lrelu_gradient(v, x, b, settings);
    return {map, sums};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto& [options, transposed, summed] = kept_settings<FilteredLReluSettings>(context);
    const variable_list saved = context->get_saved_variables();
    const at::Tensor &x = saved[0], &b = saved[1];
    variable_list results(4);
    if (context->needs_input_grad(0)) {
      results[0] = std::get<0>(
          filtered_lrelu_gradient(through_sum(gradients, 1, summed), x, if_defined(b), {options, !transposed}));
    }
    // The slopes are constant between their steps. Zeros say so; an undefined gradient would say that x was unused.
    if (context->needs_input_grad(1)) results[1] = at::zeros_like(x);
    if (b.defined() && context->needs_input_grad(2)) results[2] = at::zeros_like(b);
    return results;
  }
};

TensorPair filtered_lrelu_gradient_with_gradients(const at::Tensor& v, bool transposed, bool sum, const at::Tensor& x,
                                                  const OptionalTensor& fu, const OptionalTensor& fd,
                                                  const OptionalTensor& b, int64_t up, int64_t down,
                                                  at::IntArrayRef padding, double gain, double slope,
                                                  std::optional<double> clamp, bool flip_filter) {
  const FilteredLReluSettings settings{
      filtered_lrelu_options(fu, fd, {}, up, down, padding, gain, slope, clamp, flip_filter), transposed, sum};
  const variable_list results = FilteredLReluGradient::apply(v, x, b, settings);
  return {results[0], results[1]};
}

Call<FilteredLReluProblem, Gradient> prepare_filtered_lrelu_gradient(const at::Tensor& v, bool transposed, bool sum,
                                                                     const at::Tensor& x, const OptionalTensor& fu,
                                                                     const OptionalTensor& fd, const OptionalTensor& b,
                                                                     int64_t up, int64_t down, at::IntArrayRef padding,
                                                                     double gain, double slope,
                                                                     std::optional<double> clamp, bool flip_filter) {
  FilteredLReluOptions o = filtered_lrelu_options(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
  const auto [height, width] = check_filtered_lrelu_gradient_arguments(v, transposed, x, o);
  o.b.reset();

  Call<FilteredLReluProblem, Gradient> call;
  const at::Tensor& map = call.result.map = empty_map_like(x, x.size(1), height, width);
  if (sum) call.result.bias = std::make_unique<BiasGradient>(map, 1);
  FilteredLReluProblem& problem = call.problem;
  problem = describe_filtered_lrelu(v, map, x.size(1), transposed ? transposed_chain(x, o) : o, call.held);
  const Filter& filter = transposed ? problem.down_filter : problem.up_filter;
  problem.gate = {.x = map_of(x),
                  .bias = call.held.dense(b),
                  .filter = filter,
                  .up = static_cast<int>(up),
                  .left = transposed ? filter.width - 1 : padding[0],
                  .top = transposed ? filter.height - 1 : padding[2],
                  .flip = flip_filter,
                  .gain = gain};
  problem.sums = call.result.bias.get();
  return call;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_filtered_lrelu_gradient, cpu::filtered_lrelu, GAN_CUDA_KERNEL(filtered_lrelu)>(
      m, kFilteredLReluGradientName);
}

at::Tensor filtered_lrelu_backward(const at::Tensor& dy, const at::Tensor& x, const FilteredLReluOptions& options) {
  return std::get<0>(filtered_lrelu_gradient(dy, x, options.b, {options, /*transposed=*/true}));
}

at::Tensor filtered_lrelu_with_gradients(const at::Tensor& x, const OptionalTensor& fu, const OptionalTensor& fd,
                                         const OptionalTensor& b, int64_t up, int64_t down, at::IntArrayRef padding,
                                         double gain, double slope, std::optional<double> clamp, bool flip_filter) {
  return FilteredLRelu::apply(
      x, b,
      FilteredLReluSettings{filtered_lrelu_options(fu, fd, {}, up, down, padding, gain, slope, clamp, flip_filter)});
}

}  // namespace gan::ops::detail
