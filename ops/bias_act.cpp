#include "ops/bias_act.h"

#include <ATen/ops/elu.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/selu.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/softplus.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "ops/detail/calls.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kOp = "bias_act";

struct NamedActivation {
  std::string_view name;
  Activation activation;
  double gain;
};

constexpr std::array<NamedActivation, 9> kActivations{{{"linear", Activation::kLinear, 1},
                                                       {"relu", Activation::kRelu, std::numbers::sqrt2},
                                                       {"lrelu", Activation::kLRelu, std::numbers::sqrt2},
                                                       {"tanh", Activation::kTanh, 1},
                                                       {"sigmoid", Activation::kSigmoid, 1},
                                                       {"elu", Activation::kElu, 1},
                                                       {"selu", Activation::kSelu, 1},
                                                       {"softplus", Activation::kSoftplus, 1},
                                                       {"swish", Activation::kSwish, std::numbers::sqrt2}}};

/// Checks the arguments and fills in the defaults. The pointers and the counts are left for the caller.
BiasActProblem resolve(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                       std::optional<double> alpha, std::optional<double> gain, std::optional<double> clamp) {
  BiasActProblem problem{};
  problem.scalar = scalar_of(kOp, x);
  if (given(b)) {
    TORCH_CHECK(dim >= -x.dim() && dim < x.dim(), kOp, ": dim is ", dim, ", but x has shape ", x.sizes());
    check_companion(kOp, "b", *b, x, {x.size(dim)}, x.scalar_type());
  }
  const auto* const named = std::ranges::find(kActivations, act, &NamedActivation::name);
  TORCH_CHECK(named != kActivations.end(), kOp,
              ": act must be linear, relu, lrelu, tanh, sigmoid, elu, selu, softplus or swish, but is '", act, "'");
  problem.activation = named->activation;
  problem.alpha = alpha.value_or(0.2);
  problem.gain = gain.value_or(named->gain);
  problem.clamp = clamp_or_infinity(kOp, clamp);
  return problem;
}

at::Tensor activate(const at::Tensor& v, Activation activation, double alpha) {
  constexpr double kSoftplusIsLinearFrom = 40;  // to float64's precision
  switch (activation) {
    case Activation::kLinear:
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

at::Tensor decomposition(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                         std::optional<double> alpha, std::optional<double> gain, std::optional<double> clamp) {
  const BiasActProblem problem = resolve(x, b, dim, act, alpha, gain, clamp);
  at::Tensor v = x.to(compute_type(x));
  if (given(b)) {
    std::vector<int64_t> shape(x.dim(), 1);
    shape[at::maybe_wrap_dim(dim, x.dim())] = b->size(0);
    v = v.add(b->reshape(shape));
  }
  v = activate(v, problem.activation, problem.alpha).mul(problem.gain);
  return (clamp ? v.clamp(-*clamp, *clamp) : v).to(x.scalar_type());
}

const Operator kBiasAct(kOp,
                        "(Tensor x, Tensor? b=None, int dim=1, str act='linear', float? alpha=None, float? gain=None, "
                        "float? clamp=None) -> Tensor",
                        decomposition);

}  // namespace

Call<BiasActProblem> prepare_bias_act(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                                      std::optional<double> alpha, std::optional<double> gain,
                                      std::optional<double> clamp) {
  Call<BiasActProblem> call{resolve(x, b, dim, act, alpha, gain, clamp), at::empty_like(x), {}};
  BiasActProblem& problem = call.problem;
  // The kernels walk memory in order, so an x with gaps is gathered into the result and changed in place.
  problem.x = (x.is_non_overlapping_and_dense() ? x : call.result.copy_(x)).const_data_ptr();
  problem.y = call.result.data_ptr();
  problem.count = x.numel();
  problem.bias = call.held.dense(b);
  problem.bias_count = given(b) ? x.size(dim) : 1;
  problem.bias_step = problem.bias_count > 1 ? call.result.stride(dim) : problem.count;
  return call;
}

}  // namespace detail

at::Tensor bias_act(const at::Tensor& x, const std::optional<at::Tensor>& b, const BiasActOptions& options) {
  return detail::kBiasAct(x, b, options.dim, options.act, options.alpha, options.gain, options.clamp);
}

}  // namespace gan::ops
