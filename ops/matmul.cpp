#include "ops/matmul.h"

#include <ATen/ops/constant_pad_nd.h>

#include "ops/detail/operator.h"
#include "ops/tuning/tuner.h"

namespace gan::ops {
namespace {

/// A matrix product of (addend, a, b). Only addmm has an addend.
using Product = std::function<at::Tensor(const at::Tensor&, const at::Tensor&, const at::Tensor&)>;

/// Pads the last two dimensions. A transposed matrix stays one, so the copy reads in order.
at::Tensor pad(const at::Tensor& matrix, int64_t rows, int64_t columns) {
  if (rows == 0 && columns == 0) return matrix;
  if (matrix.stride(-2) == 1 && matrix.stride(-1) > 1) return pad(matrix.mT(), columns, rows).mT();
  return at::constant_pad_nd(matrix, {0, columns, 0, rows});
}

int64_t shortfall(const at::Tensor& matrix, int64_t dim) {
  const int64_t multiple = 16 / matrix.element_size();
  return (multiple - matrix.size(dim) % multiple) % multiple;
}

at::Tensor padded_product(const Product& product, const at::Tensor& addend, const at::Tensor& a, const at::Tensor& b) {
  const int64_t m = shortfall(a, -2);
  const int64_t k = shortfall(a, -1);
  const int64_t n = shortfall(b, -1);
  at::Tensor padded_addend = addend;
  if (addend.defined() && addend.dim() > 0) {
    const at::Tensor matrix = addend.dim() == 1 ? addend.unsqueeze(0) : addend;
    padded_addend = pad(matrix, matrix.size(0) == 1 ? 0 : m, matrix.size(1) == 1 ? 0 : n);
    if (addend.dim() == 1) padded_addend = padded_addend.squeeze(0);  // cuBLAS fuses a vector
  }
  const at::Tensor result = product(padded_addend, pad(a, m, k), pad(b, k, n));
  return result.narrow(-2, 0, a.size(-2)).narrow(-1, 0, b.size(-1)).contiguous();
}

at::Tensor tuned(const char* name, int64_t rank, const Product& product, const at::Tensor& addend, const at::Tensor& a,
                 const at::Tensor& b) {
  constexpr double kMargin = 1.1;
  const auto plain = [&] { return product(addend, a, b); };
  const auto padded = [&] { return padded_product(product, addend, a, b); };
  // ATen is left to say what is wrong with a bad call.
  if (a.dim() != rank || b.dim() != rank || !a.is_floating_point() || a.numel() == 0 || b.numel() == 0 ||
      shortfall(a, -2) + shortfall(a, -1) + shortfall(b, -1) == 0) {
    return plain();
  }
  const std::string key = c10::str(name, " ", a.scalar_type(), " ", a.sizes(), a.strides(), b.sizes(), b.strides(),
                                   addend.defined() ? c10::str(addend.sizes()) : "");
  const std::vector<tuning::Form> forms{{"plain", [&] { return plain; }}, {"padded", [&] { return padded; }}};
  return tuning::shared_tuner().choose(a.device(), key, forms, kMargin) == 0 ? plain() : padded();
}

at::Tensor plain_mm(const at::Tensor& a, const at::Tensor& b) { return a.mm(b); }
at::Tensor plain_bmm(const at::Tensor& a, const at::Tensor& b) { return a.bmm(b); }
at::Tensor plain_addmm(const at::Tensor& addend, const at::Tensor& a, const at::Tensor& b, double beta, double alpha) {
  return addend.addmm(a, b, beta, alpha);
}

at::Tensor tuned_mm(const at::Tensor& a, const at::Tensor& b) {
  return tuned("mm", 2, [](const auto&, const auto& x, const auto& y) { return x.mm(y); }, {}, a, b);
}
at::Tensor tuned_bmm(const at::Tensor& a, const at::Tensor& b) {
  return tuned("bmm", 3, [](const auto&, const auto& x, const auto& y) { return x.bmm(y); }, {}, a, b);
}
at::Tensor tuned_addmm(const at::Tensor& addend, const at::Tensor& a, const at::Tensor& b, double beta, double alpha) {
  const auto product = [=](const auto& c, const auto& x, const auto& y) { return c.addmm(x, y, beta, alpha); };
  return tuned("addmm", 2, product, addend, a, b);
}

const detail::Operator kMm("mm", "(Tensor a, Tensor b) -> Tensor", plain_mm);
const detail::Operator kBmm("bmm", "(Tensor a, Tensor b) -> Tensor", plain_bmm);
const detail::Operator kAddmm("addmm", "(Tensor addend, Tensor a, Tensor b, float beta=1, float alpha=1) -> Tensor",
                              plain_addmm);

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  for (const c10::DispatchKey backend : {c10::DispatchKey::CPU, c10::DispatchKey::CUDA}) {
    m.impl("mm", backend, &tuned_mm);
    m.impl("bmm", backend, &tuned_bmm);
    m.impl("addmm", backend, &tuned_addmm);
  }
}

at::Tensor mm(const at::Tensor& a, const at::Tensor& b) { return kMm(a, b); }
at::Tensor bmm(const at::Tensor& a, const at::Tensor& b) { return kBmm(a, b); }
at::Tensor addmm(const at::Tensor& addend, const at::Tensor& a, const at::Tensor& b, double beta, double alpha) {
  return kAddmm(addend, a, b, beta, alpha);
}

}  // namespace gan::ops
