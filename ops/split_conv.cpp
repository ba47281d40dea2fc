#include "ops/split_conv.h"

#include <ATen/ops/conv2d.h>
#include <ATen/ops/conv_transpose2d.h>

#include "ops/autograd/gradient_rule.h"
#include "ops/conv2d.h"
#include "ops/detail/conv_arguments.h"
#include "ops/detail/operator.h"

#ifdef GAN_WITH_CUDA
#include "ops/cuda/tiled_conv/bindings.h"
#endif

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kSplitConvName = "split_conv2d";
constexpr const char* kSplitTransposeName = "split_conv_transpose2d";

at::Tensor exact_conv_transpose2d(const at::Tensor& x, const at::Tensor& weight) {
  check_transposed_convolution(kSplitTransposeName, x, weight);
  return at::conv_transpose2d(x, weight, {}, 2);
}

at::Tensor conv_transpose2d_with_gradients(const at::Tensor& x, const at::Tensor& weight) {
  if (!needs_gradient({x, weight})) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return split_conv_transpose2d(x, weight);
  }
  const auto exact = [](const Tensors& t) -> Tensors { return {exact_conv_transpose2d(t[0], t[1])}; };
  const auto gradient = [](const Tensors& t, const Tensors& dy) -> Tensors { return {at::conv2d(dy[0], t[1], {}, 2)}; };
  return differentiate({x, weight}, {1, exact, exact, gradient, /*linear=*/true})[0];
}

const Operator kSplitConv(kSplitConvName, "(Tensor x, Tensor weight, int padding) -> Tensor", ops::conv2d);
const Operator kSplitTranspose(kSplitTransposeName, "(Tensor x, Tensor weight) -> Tensor", exact_conv_transpose2d,
                               conv_transpose2d_with_gradients);

#ifdef GAN_WITH_CUDA
at::Tensor split_conv2d_on_cuda(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  check_convolution(kSplitConvName, x, weight, padding);
  const OptionalTensor y = x.scalar_type() == at::kFloat ? by_tiles(x, weight, padding) : std::nullopt;
  return y ? *y : ops::conv2d(x, weight, padding);
}

at::Tensor split_conv_transpose2d_on_cuda(const at::Tensor& x, const at::Tensor& weight) {
  check_transposed_convolution(kSplitTransposeName, x, weight);
  const OptionalTensor y = x.scalar_type() == at::kFloat ? transposed_by_tiles(x, weight) : std::nullopt;
  return y ? *y : exact_conv_transpose2d(x, weight);
}
#endif

}  // namespace

#ifdef GAN_WITH_CUDA
TORCH_LIBRARY_IMPL(gan, CUDA, m) {
  m.impl(kSplitConvName, &split_conv2d_on_cuda);
  m.impl(kSplitTransposeName, &split_conv_transpose2d_on_cuda);
}
#endif

}  // namespace detail

at::Tensor split_conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  const ReferenceScope scope(ExactConvolutionScope::active());
  return detail::kSplitConv(x, weight, padding);
}

at::Tensor split_conv_transpose2d(const at::Tensor& x, const at::Tensor& weight) {
  const ReferenceScope scope(ExactConvolutionScope::active());
  return detail::kSplitTranspose(x, weight);
}

}  // namespace gan::ops
