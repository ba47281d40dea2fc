// upfirdn2d is linear, and its transpose is another upfirdn2d. So it gives its own gradients of every order.
#include "ops/autograd/autograd.h"
#include "ops/autograd/context.h"

namespace gan::ops::detail {
namespace {

struct Upfirdn2dSettings {
  OptionalTensor f;
  Upfirdn2dOptions options;
  std::vector<int64_t> x_shape;
};

struct Upfirdn2d : torch::autograd::Function<Upfirdn2d> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const Upfirdn2dSettings& settings) {
    keep_settings(context, settings);
    context->save_for_backward({watched(settings.f)});
    const BelowAutograd below;
    return upfirdn2d(x, settings.f, settings.options);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    context->get_saved_variables();  // checks the filter
    const auto& [f, options, x_shape] = kept_settings<Upfirdn2dSettings>(context);
    return {transposed_upfirdn2d(gradients[0], f, options, x_shape), {}};
  }
};

}  // namespace

at::Tensor transposed_upfirdn2d(const at::Tensor& dy, const OptionalTensor& f, const Upfirdn2dOptions& options,
                                at::IntArrayRef x_shape) {
  if (x_shape[2] == 0 || x_shape[3] == 0) return dy.new_zeros(x_shape);
  Upfirdn2dOptions transposed{
      .up = options.down, .down = options.up, .flip_filter = !options.flip_filter, .gain = options.gain};
  for (const int axis : {0, 1}) {
    const int64_t taps = given(f) ? f->size(axis == 0 ? -1 : 0) : 1;
    const int64_t before = taps - 1 - options.padding[2 * axis];
    const int64_t padded = (x_shape[3 - axis] - 1) * options.up[axis] + taps;
    transposed.padding[2 * axis] = before;
    transposed.padding[2 * axis + 1] = padded - dy.size(3 - axis) * options.down[axis] - before;
  }
  return upfirdn2d(dy, f, transposed);
}

at::Tensor upfirdn2d_with_gradients(const at::Tensor& x, const OptionalTensor& f, at::IntArrayRef up,
                                    at::IntArrayRef down, at::IntArrayRef padding, bool flip_filter, double gain) {
  return Upfirdn2d::apply(
      x, Upfirdn2dSettings{f, upfirdn2d_options(up, down, padding, flip_filter, gain), x.sizes().vec()});
}

}  // namespace gan::ops::detail
