#include "ops/bias_act.h"

#include <ATen/ops/elu.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/selu.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/softplus.h>

#include "ops/autograd/autograd.h"
#include "ops/detail/bias_act_arguments.h"
#include "ops/detail/calls.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

at::Tensor activate(const at::Tensor& v, Activation activation, double alpha) {
  constexpr double kSoftplusIsLinearFrom = 40;  // to float64's precision
  switch (activation) {
    case Activation::kLinear:
    case Activation::kFromResult:
      break;
    case Activation::kRelu:
      return v.relu();
    case Activation::kLRelu:
      return at::leaky_relu(v, alpha);
    case Activation::kTanh:
      return v.tanh();
    case Activation::kSigmoid:
      return v.sigmoid();
    case Activation::kElu:
      return at::elu(v);
    case Activation::kSelu:
      return at::selu(v);
    case Activation::kSoftplus:
      return at::softplus(v, 1, kSoftplusIsLinearFrom);
    case Activation::kSwish:
      return at::silu(v);
  }
  return v;
}

at::Tensor bias_act_decomposition(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                                  std::optional<double> alpha, std::optional<double> gain,
                                  std::optional<double> clamp) {
  const BiasActProblem problem = resolve_bias_act(x, b, dim, act, alpha, gain, clamp);
  at::Tensor v = x.to(compute_type(x));
  if (given(b)) v = v.add(along(*b, dim, x.dim()));
  v = activate(v, problem.activation, problem.alpha).mul(problem.gain);
  return (clamp ? v.clamp(-*clamp, *clamp) : v).to(x.scalar_type());
}

const Operator kBiasAct("bias_act",
                        "(Tensor x, Tensor? b=None, int dim=1, str act='linear', float? alpha=None, float? gain=None, "
                        "float? clamp=None) -> Tensor",
                        bias_act_decomposition, bias_act_with_gradients);

Call<BiasActProblem> prepare_bias_act(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                                      std::optional<double> alpha, std::optional<double> gain,
                                      std::optional<double> clamp) {
  Call<BiasActProblem> call{resolve_bias_act(x, b, dim, act, alpha, gain, clamp), at::empty_like(x), {}};
  BiasActProblem& problem = call.problem;
  problem.x = call.held.laid_out_as(call.result, x);
  problem.bias = call.held.dense(b);
  place_result(problem, call.result, given(b) ? std::optional(dim) : std::nullopt);
  return call;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_bias_act, cpu::bias_act, GAN_CUDA_KERNEL(bias_act)>(m, "bias_act");
}

}  // namespace detail

at::Tensor bias_act(const at::Tensor& x, const std::optional<at::Tensor>& b, const BiasActOptions& options) {
  return detail::kBiasAct(x, b, options.dim, options.act, options.alpha, options.gain, options.clamp);
}

}  // namespace gan::ops
