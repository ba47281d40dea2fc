#include "ops/add_layer_norm.h"

#include <ATen/ops/layer_norm.h>

#include "ops/detail/arguments.h"
#include "ops/detail/layer_problems.h"
#include "ops/detail/layer_routes.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kAddLayerNormName = "add_layer_norm";

const Operator kAddLayerNorm(
    kAddLayerNormName, "(Tensor x, Tensor branch, Tensor weight, Tensor bias, ScalarType type) -> (Tensor, Tensor)",
    library_add_layer_norm);

}  // namespace

void check_add_layer_norm(const at::Tensor& x, const at::Tensor& branch, const at::Tensor& weight,
                          const at::Tensor& bias) {
  TORCH_CHECK(x.dim() > 0 && x.scalar_type() == at::kFloat, kAddLayerNormName, ": x must be float32 [..., C], but is ",
              x.scalar_type(), " ", x.sizes());
  check_companion(kAddLayerNormName, "branch", branch, x, x.sizes(), branch.scalar_type());
  check_companion(kAddLayerNormName, "weight", weight, x, {x.size(-1)}, at::kFloat);
  check_companion(kAddLayerNormName, "bias", bias, x, {x.size(-1)}, at::kFloat);
}

std::tuple<at::Tensor, at::Tensor> library_add_layer_norm(const at::Tensor& x, const at::Tensor& branch,
                                                          const at::Tensor& weight, const at::Tensor& bias,
                                                          at::ScalarType type) {
  check_add_layer_norm(x, branch, weight, bias);
  const at::Tensor sum = x.add(branch.to(at::kFloat));
  return {sum, at::layer_norm(sum, weight.sizes(), weight, bias, kLayerNormEps).to(type)};
}

}  // namespace detail

NormedSum add_layer_norm(const at::Tensor& x, const at::Tensor& branch, const at::Tensor& weight,
                         const at::Tensor& bias, at::ScalarType type) {
  auto [sum, normed] = detail::kAddLayerNorm(x, branch, weight, bias, type);
  return {std::move(sum), std::move(normed)};
}

}  // namespace gan::ops
