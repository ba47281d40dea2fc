#include "ops/split_conv.h"

#include <ATen/ops/conv_transpose2d.h>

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

const Operator kSplitConv(kSplitConvName, "(Tensor x, Tensor weight, int padding) -> Tensor", ops::conv2d);
const Operator kSplitTranspose(kSplitTransposeName, "(Tensor x, Tensor weight) -> Tensor", exact_conv_transpose2d);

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
  return detail::kSplitConv(x, weight, padding);
}

at::Tensor split_conv_transpose2d(const at::Tensor& x, const at::Tensor& weight) {
  return detail::kSplitTranspose(x, weight);
}

}  // namespace gan::ops
