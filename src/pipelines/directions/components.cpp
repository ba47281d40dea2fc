#include "pipelines/directions/components.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/linalg_eigh.h>

#include "weights/weights.h"

namespace gan::directions {
namespace {

bool counts_for_sefa(std::string_view name) {
  if (!name.ends_with(".affine.weight") || name.starts_with("synthesis.input.")) return false;
  return name.find(".torgb.") == std::string_view::npos || name.starts_with("synthesis.b4.");
}

}  // namespace

at::Tensor leading_eigenvectors(const at::Tensor& matrix, int64_t count) {
  const at::Tensor rows = std::get<1>(at::linalg_eigh(matrix.to(at::kDouble))).t().flip(0).slice(0, 0, count);
  return rows.mul(rows.gather(1, rows.abs().argmax(1, /*keepdim=*/true)).sign()).contiguous();
}

at::Tensor style_gram_matrix(const weights::GeneratorModel& model) {
  std::vector<at::Tensor> matrices;
  const auto collect = [&](const auto& kind) {
    for (const auto& [name, tensor] : kind.tensors) {
      if (counts_for_sefa(name)) matrices.push_back(weights::Weights(kind).get(name));
    }
  };
  std::visit(collect, model);
  const at::Tensor stacked = at::cat(matrices).to(at::kDouble);
  return stacked.t().mm(stacked);
}

}  // namespace gan::directions
