#include "ops/unit_distance.h"

#include <ATen/ops/linalg_vector_norm.h>

#include "ops/autograd/gradient_rule.h"
#include "ops/autograd/pixel_sums.h"
#include "ops/detail/calls.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kUnitDistanceName = "unit_distance";
constexpr const char* kUnitGradientName = "unit_distance_gradient";

void check_unit_distance(const at::Tensor& x, const at::Tensor& other, const at::Tensor& weight) {
  check_map(kUnitDistanceName, x);
  check_companion(kUnitDistanceName, "other", other, x, x.sizes(), at::kFloat);
  check_companion(kUnitDistanceName, "weight", weight, x, {x.size(1)}, at::kFloat);
}

at::Tensor length_of_pixels(const at::Tensor& x) { return at::linalg_vector_norm(x, 2, 1, /*keepdim=*/true); }

/// 1 / (length + epsilon), or zero where the length is.
at::Tensor inverse_of(const at::Tensor& length) { return length.add(kUnitEpsilon).reciprocal().mul(length.gt(0)); }

at::Tensor unit_distance_decomposition(const at::Tensor& x, const at::Tensor& other, const at::Tensor& weight) {
  check_unit_distance(x, other, weight);
  return unit_pixels(x).sub(other).square().mean({2, 3}).mul(weight).sum(1);
}

at::Tensor unit_gradient_decomposition(const at::Tensor& dy, const at::Tensor& x, const at::Tensor& other,
                                       const at::Tensor& weight) {
  check_unit_distance(x, other, weight);
  const at::Tensor wide = x.to(compute_type(x));
  const at::Tensor inverse = inverse_of(length_of_pixels(wide));
  const at::Tensor unit = wide.mul(inverse);
  const at::Tensor pull = unit.sub(other).mul_(along(weight, 1, 4));
  const at::Tensor scale = inverse.mul(along(dy, 0, 4).mul(2.0 / static_cast<double>(x.size(2) * x.size(3))));
  return pull.addcmul_(unit, pull.mul(unit).sum(1, /*keepdim=*/true), -1).mul_(scale).to(x.scalar_type());
}

const Operator kUnitGradient(kUnitGradientName, "(Tensor dy, Tensor x, Tensor other, Tensor weight) -> Tensor",
                             unit_gradient_decomposition);

at::Tensor unit_distance_with_gradients(const at::Tensor& x, const at::Tensor& other, const at::Tensor& weight) {
  const GradientRule rule{
      .variables = 1,
      .run = [](const Tensors& t) -> Tensors { return {unit_distance(t[0], t[1], t[2])}; },
      .in_steps = [](const Tensors& t) -> Tensors { return {unit_distance_decomposition(t[0], t[1], t[2])}; },
      .gradient = [](const Tensors& t, const Tensors& dy) -> Tensors {
        return {kUnitGradient(dy[0], t[0], t[1], t[2])};
      }};
  return differentiate({x, other, weight}, rule)[0];
}

const Operator kUnitDistance(kUnitDistanceName, "(Tensor x, Tensor other, Tensor weight) -> Tensor",
                             unit_distance_decomposition, unit_distance_with_gradients);

#ifdef GAN_WITH_CUDA
bool suits_unit_kernels(const at::Tensor& x, const at::Tensor& other) {
  return suits_gradient_kernels(x) && suits_gradient_kernels(other) && x.size(1) % 8 == 0;
}

UnitDistanceProblem unit_problem(const at::Tensor& x, const at::Tensor& other, const at::Tensor& weight, Held& held) {
  return {scalar_of(kUnitDistanceName, x),
          map_of(x),
          other.const_data_ptr<float>(),
          held.floats(weight),
          {nullptr, parts_for(x)}};
}

at::Tensor unit_distance_on_cuda(const at::Tensor& x, const at::Tensor& other, const at::Tensor& weight) {
  check_unit_distance(x, other, weight);
  if (!suits_unit_kernels(x, other)) return unit_distance_decomposition(x, other, weight);
  Held held;
  UnitDistanceProblem problem = unit_problem(x, other, weight, held);
  const at::Tensor parts = weight.new_empty({x.size(0), problem.sums.parts});
  problem.sums.data = parts.data_ptr<float>();
  kLaunch<cuda::unit_distance>(problem, x.device());
  return parts.sum(1);
}

at::Tensor unit_gradient_on_cuda(const at::Tensor& dy, const at::Tensor& x, const at::Tensor& other,
                                 const at::Tensor& weight) {
  check_unit_distance(x, other, weight);
  if (!suits_unit_kernels(x, other)) return unit_gradient_decomposition(dy, x, other, weight);
  check_companion(kUnitGradientName, "dy", dy, x, {x.size(0)}, at::kFloat);
  Held held;
  UnitDistanceProblem problem = unit_problem(x, other, weight, held);
  at::Tensor dx = empty_channels_last(x, x.size(1), x.size(2), x.size(3));
  problem.dy = held.floats(dy);
  problem.dx = dx.data_ptr();
  kLaunch<cuda::unit_distance>(problem, x.device());
  return dx;
}

TORCH_LIBRARY_IMPL(gan, CUDA, m) {
  m.impl(kUnitDistanceName, &unit_distance_on_cuda);
  m.impl(kUnitGradientName, &unit_gradient_on_cuda);
}
#endif

}  // namespace
}  // namespace detail

at::Tensor unit_pixels(const at::Tensor& x) {
  const at::Tensor wide = x.to(detail::compute_type(x));
  return wide.mul(detail::inverse_of(detail::length_of_pixels(wide)));
}

at::Tensor unit_distance(const at::Tensor& x, const at::Tensor& other, const at::Tensor& weight) {
  return detail::kUnitDistance(x, other, weight);
}

}  // namespace gan::ops
