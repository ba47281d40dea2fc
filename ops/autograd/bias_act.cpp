// With f(v) = clamp(gain * act(v)) and v = x + b, the operator
//
//     bias_act_gradient(dy, dy2, kept, b, ..., sum) -> (dx, db)
//
// gives dx = dy * f'(v), or with dy2, dy * dy2 * f''(v). With `sum`, db is dx summed to a vector along `dim`; without,
// it is empty. `kept` is x, or bias_act's result where that tells the slope, since the next layer keeps it anyway.
// Gradients of third and higher order come from the decomposition.
#include <ATen/TensorOperators.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros_like.h>

#include "ops/autograd/autograd.h"
#include "ops/autograd/context.h"
#include "ops/bias_act.h"
#include "ops/detail/activation.h"
#include "ops/detail/bias_act_arguments.h"
#include "ops/detail/calls.h"
#include "ops/detail/operator.h"

namespace gan::ops::detail {
namespace {

constexpr const char* kBiasActGradientName = "bias_act_gradient";

/// The slope below zero, if the activation is two straight lines.
std::optional<double> lower_slope(const BiasActProblem& p) {
  if (p.activation == Activation::kLinear) return 1;
  if (p.activation == Activation::kRelu) return 0;
  return p.activation == Activation::kLRelu ? std::optional(p.alpha) : std::nullopt;
}

bool result_tells_slope(const BiasActProblem& p) { return lower_slope(p) >= 0 && p.gain > 0; }

/// The clamp rounded to the result's type, which is the magnitude of a clamped result. If that is not finite this is
/// NaN, which no result equals: an overflow must pass its gradient on, for a loss scaler to see.
double rounded_clamp(const BiasActProblem& p) {
  const auto single = static_cast<float>(p.clamp);
  double rounded = p.scalar == Scalar::kFloat ? single : p.clamp;
  if (p.scalar == Scalar::kHalf) rounded = c10::Half(single);
  if (p.scalar == Scalar::kBFloat16) rounded = c10::BFloat16(single);
  return std::isfinite(rounded) ? rounded : std::nan("");
}

BiasActProblem resolve(const at::Tensor& dy, const OptionalTensor& dy2, const at::Tensor& kept, const OptionalTensor& b,
                       int64_t dim, std::string_view act, std::optional<double> alpha, std::optional<double> gain,
                       std::optional<double> clamp) {
  BiasActProblem problem = resolve_bias_act(kept, b, dim, act, alpha, gain, clamp);
  check_companion(kBiasActGradientName, "dy", dy, kept, kept.sizes(), kept.scalar_type());
  if (given(dy2)) check_companion(kBiasActGradientName, "dy2", *dy2, kept, kept.sizes(), kept.scalar_type());
  if (result_tells_slope(problem)) {
    problem.alpha = *lower_slope(problem);
    problem.clamp = rounded_clamp(problem);
    problem.activation = Activation::kFromResult;
  }
  return problem;
}

/// act'(v) and act''(v).
TensorPair derivatives(const at::Tensor& v, const BiasActProblem& p) {
  const auto below_zero = [&](const at::Tensor& lower, double upper) { return at::where(v > 0, upper, lower); };
  const at::Tensor rising = v.sigmoid();
  const at::Tensor falling = v.neg().sigmoid();
  const at::Tensor bell = rising * falling;
  switch (p.activation) {
    case Activation::kTanh: {
      const at::Tensor slope = 1 - v.tanh().square();
      return {slope, -2 * v.tanh() * slope};
    }
    case Activation::kSigmoid:
      return {bell, bell * (falling - rising)};
    case Activation::kElu:
    case Activation::kSelu: {
      const bool scaled = p.activation == Activation::kSelu;
      const at::Tensor lower = v.clamp_max(0).exp() * (scaled ? kSeluScale * kSeluAlpha : 1);
      return {below_zero(lower, scaled ? kSeluScale : 1), below_zero(lower, 0)};
    }
    case Activation::kSoftplus:
      return {rising, bell};
    case Activation::kSwish:
      return {rising + v * bell, bell * (2 + v * (falling - rising))};
    default:
      return {below_zero(at::zeros_like(v) + lower_slope(p).value_or(p.alpha), 1), at::zeros_like(v)};
  }
}

TensorPair bias_act_gradient_decomposition(const at::Tensor& dy, const OptionalTensor& dy2, const at::Tensor& kept,
                                           const OptionalTensor& b, int64_t dim, std::string_view act,
                                           std::optional<double> alpha, std::optional<double> gain,
                                           std::optional<double> clamp, bool sum) {
  const ReferenceScope stock_operators_only;
  const BiasActProblem p = resolve(dy, dy2, kept, b, dim, act, alpha, gain, clamp);
  const bool from_result = p.activation == Activation::kFromResult;
  at::Tensor v = kept.to(compute_type(kept));
  if (given(b) && !from_result) v = v + along(*b, dim, v.dim());
  const auto [slope, curvature] = derivatives(v, p);
  at::Tensor dx = (given(dy2) ? curvature * *dy2 : slope) * dy * p.gain;
  if (clamp) {
    const at::Tensor y = from_result ? v : bias_act(v.detach(), std::nullopt, {dim, std::string(act), alpha, gain});
    dx = at::where(from_result ? y.abs() >= p.clamp : y.abs() > p.clamp, 0, dx);
  }
  return {dx.to(dy.scalar_type()), sum ? sum_to_vector(dx, dim).to(dy.scalar_type()) : dy.new_empty({0})};
}

TensorPair bias_act_gradient_with_gradients(const at::Tensor& dy, const OptionalTensor& dy2, const at::Tensor& kept,
                                            const OptionalTensor& b, int64_t dim, std::string_view act,
                                            std::optional<double> alpha, std::optional<double> gain,
                                            std::optional<double> clamp, bool sum);

const Operator kBiasActGradient(kBiasActGradientName,
                                "(Tensor dy, Tensor? dy2, Tensor kept, Tensor? b, int dim, str act, float? alpha, "
                                "float? gain, float? clamp, bool sum) -> (Tensor, Tensor)",
                                bias_act_gradient_decomposition, bias_act_gradient_with_gradients);

/// Calls bias_act_gradient, and gives dx and db. db is undefined without `sum`.
TensorPair bias_act_gradient(const at::Tensor& dy, const OptionalTensor& dy2, const at::Tensor& kept,
                             const at::Tensor& b, const BiasActOptions& o, bool sum) {
  const auto [dx, db] = kBiasActGradient(dy, dy2, kept, if_defined(b), o.dim, o.act, o.alpha, o.gain, o.clamp, sum);
  return {dx, sum ? db : at::Tensor()};
}

struct BiasActSettings {
  BiasActOptions options;
  BiasActProblem resolved;
  bool sum;  ///< there is a bias whose gradient may be wanted

  bool only_scales() const { return resolved.activation == Activation::kLinear && !options.clamp; }
};

struct BiasAct : torch::autograd::Function<BiasAct> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const OptionalTensor& b,
                            const BiasActSettings& settings) {
    keep_settings(context, settings);
    const BelowAutograd below;
    at::Tensor y = bias_act(x, b, settings.options);
    if (settings.only_scales()) return y;
    context->save_for_backward(result_tells_slope(settings.resolved) ? variable_list{y, {}}
                                                                     : variable_list{x, b.value_or(at::Tensor())});
    return y;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto& settings = kept_settings<BiasActSettings>(context);
    const bool sum = settings.sum && context->needs_input_grad(1);
    const at::Tensor& dy = gradients[0];
    if (settings.only_scales()) {
      const at::Tensor dx = settings.resolved.gain == 1 ? dy : dy * settings.resolved.gain;
      return {dx, sum ? sum_to_vector(dx, settings.options.dim) : at::Tensor(), {}};
    }
    const variable_list kept = context->get_saved_variables();
    const auto [dx, db] = bias_act_gradient(dy, std::nullopt, kept[0], kept[1], settings.options, sum);
    return {dx, db, {}};
  }
};

struct BiasActGradient : torch::autograd::Function<BiasActGradient> {
  static variable_list forward(AutogradContext* context, const at::Tensor& dy, const at::Tensor& kept,
                               const OptionalTensor& b, const BiasActSettings& settings) {
    keep_settings(context, settings);
    const bool curved = settings.resolved.activation != Activation::kFromResult;
    context->save_for_backward({curved ? dy : at::Tensor(), kept, b.value_or(at::Tensor())});
    const BelowAutograd below;
    const BiasActOptions& o = settings.options;
    const auto [dx, db] =
        kBiasActGradient(dy, std::nullopt, kept, b, o.dim, o.act, o.alpha, o.gain, o.clamp, settings.sum);
    return {dx, db};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto& [options, resolved, summed] = kept_settings<BiasActSettings>(context);
    const variable_list saved = context->get_saved_variables();
    const at::Tensor &dy = saved[0], &kept = saved[1], &b = saved[2];
    const at::Tensor upstream = through_sum(gradients, options.dim, summed);
    variable_list results(4);
    if (context->needs_input_grad(0))
      results[0] = std::get<0>(bias_act_gradient(upstream, {}, kept, b, options, false));
    const bool sum = b.defined() && context->needs_input_grad(2);
    if (dy.defined() && (sum || context->needs_input_grad(1))) {
      std::tie(results[1], results[2]) = bias_act_gradient(dy, upstream, kept, b, options, sum);
    }
    return results;
  }
};

TensorPair bias_act_gradient_with_gradients(const at::Tensor& dy, const OptionalTensor& dy2, const at::Tensor& kept,
                                            const OptionalTensor& b, int64_t dim, std::string_view act,
                                            std::optional<double> alpha, std::optional<double> gain,
                                            std::optional<double> clamp, bool sum) {
  if (!at::GradMode::is_enabled()) {
    const BelowAutograd below;
    return kBiasActGradient(dy, dy2, kept, b, dim, act, alpha, gain, clamp, sum);
  }
  if (given(dy2)) return bias_act_gradient_decomposition(dy, dy2, kept, b, dim, act, alpha, gain, clamp, sum);
  const BiasActSettings settings{
      {dim, std::string(act), alpha, gain, clamp}, resolve(dy, dy2, kept, b, dim, act, alpha, gain, clamp), sum};
  const variable_list results = BiasActGradient::apply(dy, kept, b, settings);
  return {results[0], results[1]};
}

Call<BiasActProblem, Gradient> prepare_bias_act_gradient(const at::Tensor& dy, const OptionalTensor& dy2,
                                                         const at::Tensor& kept, const OptionalTensor& b, int64_t dim,
                                                         std::string_view act, std::optional<double> alpha,
                                                         std::optional<double> gain, std::optional<double> clamp,
                                                         bool sum) {
  Call<BiasActProblem, Gradient> call{resolve(dy, dy2, kept, b, dim, act, alpha, gain, clamp), {}, {}};
  const at::Tensor& dx = call.result.map = at::empty_like(kept);
  if (sum) call.result.bias = std::make_unique<BiasGradient>(dx, dim);
  BiasActProblem& problem = call.problem;
  problem.x = call.held.laid_out_as(dx, kept);
  problem.dy = call.held.laid_out_as(dx, dy);
  problem.dy2 = call.held.laid_out_as(dx, dy2);
  problem.bias = problem.activation == Activation::kFromResult ? nullptr : call.held.dense(b);
  problem.sums = call.result.bias.get();
  place_result(problem, dx, given(b) || sum ? std::optional(dim) : std::nullopt);
  return call;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_bias_act_gradient, cpu::bias_act, GAN_CUDA_KERNEL(bias_act)>(m, kBiasActGradientName);
}

at::Tensor bias_act_with_gradients(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                                   std::optional<double> alpha, std::optional<double> gain,
                                   std::optional<double> clamp) {
  const BiasActSettings settings{
      {dim, std::string(act), alpha, gain, clamp}, resolve_bias_act(x, b, dim, act, alpha, gain, clamp), given(b)};
  return BiasAct::apply(x, b, settings);
}

}  // namespace gan::ops::detail
