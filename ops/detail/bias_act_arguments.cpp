#include "ops/detail/bias_act_arguments.h"

#include <algorithm>
#include <array>
#include <numbers>

namespace gan::ops::detail {
namespace {

constexpr const char* kBiasActName = "bias_act";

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

}  // namespace

BiasActProblem resolve_bias_act(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                                std::optional<double> alpha, std::optional<double> gain, std::optional<double> clamp) {
  BiasActProblem problem{};
  problem.scalar = scalar_of(kBiasActName, x);
  if (given(b)) {
    TORCH_CHECK(dim >= -x.dim() && dim < x.dim(), kBiasActName, ": dim is ", dim, ", but x has shape ", x.sizes());
    check_companion(kBiasActName, "b", *b, x, {x.size(dim)}, x.scalar_type());
  }
  const auto* const named = std::ranges::find(kActivations, act, &NamedActivation::name);
  TORCH_CHECK(named != kActivations.end(), kBiasActName,
              ": act must be linear, relu, lrelu, tanh, sigmoid, elu, selu, softplus or swish, but is '", act, "'");
  problem.activation = named->activation;
  problem.alpha = alpha.value_or(0.2);
  problem.gain = gain.value_or(named->gain);
  problem.clamp = clamp_or_infinity(kBiasActName, clamp);
  return problem;
}

void place_result(BiasActProblem& problem, const at::Tensor& y, std::optional<int64_t> bias_dim) {
  problem.y = address_of(y);
  problem.count = y.numel();
  problem.bias_count = bias_dim ? y.size(*bias_dim) : 1;
  problem.bias_step = problem.bias_count > 1 ? y.stride(*bias_dim) : problem.count;
}

}  // namespace gan::ops::detail
