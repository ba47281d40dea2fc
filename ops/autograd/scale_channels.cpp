#include "ops/autograd/scale_channels.h"

#include <ATen/ops/mul.h>

#include "ops/autograd/context.h"

namespace gan::ops::detail {
namespace {

struct ScaleChannels : torch::autograd::Function<ScaleChannels> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& scale,
                            int64_t out_channels) {
    context->save_for_backward({x, scale});
    const BelowAutograd below;
    const int64_t channels = scale.size(1);
    at::Tensor y = empty_map_like(x, out_channels, x.size(2), x.size(3));
    at::Tensor scaled = y.narrow(1, 0, channels);
    at::mul_out(scaled, x.narrow(1, 0, channels), scale.unsqueeze(2).unsqueeze(3));
    y.slice(1, channels).zero_();
    return y;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor &x = saved[0], &scale = saved[1], &dy = gradients[0];
    variable_list results(3);
    if (context->needs_input_grad(0)) results[0] = scale_channels(dy, scale, x.size(1));
    if (context->needs_input_grad(1)) {
      const auto scaled_part = [&](const at::Tensor& map) { return map.narrow(1, 0, scale.size(1)); };
      results[1] = scaled_part(dy).to(compute_type(x)).mul(scaled_part(x)).sum({2, 3}).to(at::kFloat);
    }
    return results;
  }
};

}  // namespace

at::Tensor scale_channels(const at::Tensor& x, const at::Tensor& scale, int64_t out_channels) {
  return ScaleChannels::apply(x, scale, out_channels);
}

}  // namespace gan::ops::detail
