#include "ops/dense_block.h"

#include <ATen/ops/cat.h>

#include "ops/bias_act.h"
#include "ops/conv2d.h"
#include "ops/detail/arguments.h"
#include "ops/detail/operator.h"

#ifdef GAN_WITH_CUDA
#include "ops/cuda/tiled_conv/bindings.h"
#endif

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kDenseBlockName = "dense_block";

void check_dense_block(const at::Tensor& x, at::TensorList weights, at::TensorList biases, double slope,
                       const OptionalTensor& mask) {
  check_map(kDenseBlockName, x);
  if (given(mask))
    check_companion(kDenseBlockName, "mask", *mask, x, {x.size(0), 1, x.size(2), x.size(3)}, x.scalar_type());
  TORCH_CHECK(!weights.empty() && biases.size() == weights.size(), kDenseBlockName,
              ": there must be a layer, and a bias for each, but there are ", weights.size(), " weights and ",
              biases.size(), " biases");
  TORCH_CHECK(slope >= 0 && slope <= 1, kDenseBlockName, ": slope must be from 0 to 1, but is ", slope);
  int64_t inputs = x.size(1);
  for (size_t i = 0; i < weights.size(); ++i) {
    const int64_t outputs = i + 1 < weights.size() ? biases[i].numel() : x.size(1);
    check_companion(kDenseBlockName, "a weight", weights[i], x, {outputs, inputs, 3, 3}, x.scalar_type());
    check_companion(kDenseBlockName, "a bias", biases[i], x, {outputs}, x.scalar_type());
    inputs += outputs;
  }
}

at::Tensor dense_block_decomposition(const at::Tensor& x, at::TensorList weights, at::TensorList biases, double slope,
                                     double gain, const OptionalTensor& mask) {
  check_dense_block(x, weights, biases, slope, mask);
  const auto masked = [&](const at::Tensor& map) { return given(mask) ? map.mul(*mask) : map; };
  at::Tensor seen = x;
  for (size_t i = 0; i + 1 < weights.size(); ++i) {
    const at::Tensor sums = ops::conv2d(seen, weights[i], 1);
    seen = at::cat({seen, masked(bias_act(sums, biases[i], {.act = "lrelu", .alpha = slope, .gain = 1}))}, 1);
  }
  return masked(x.add(ops::conv2d(seen, weights.back(), 1).add_(along(biases.back(), 1, 4)), gain));
}

const Operator kDenseBlock(
    kDenseBlockName,
    "(Tensor x, Tensor[] weights, Tensor[] biases, float slope, float gain, Tensor? mask=None) -> Tensor",
    dense_block_decomposition);

#ifdef GAN_WITH_CUDA
at::Tensor dense_block_on_cuda(const at::Tensor& x, at::TensorList weights, at::TensorList biases, double slope,
                               double gain, const OptionalTensor& mask) {
  check_dense_block(x, weights, biases, slope, mask);
  const OptionalTensor y = dense_block_by_tiles(x, weights, biases, slope, gain, mask);
  return y ? *y : dense_block_decomposition(x, weights, biases, slope, gain, mask);
}
#endif

}  // namespace

#ifdef GAN_WITH_CUDA
TORCH_LIBRARY_IMPL(gan, CUDA, m) { m.impl(kDenseBlockName, &dense_block_on_cuda); }
#endif

}  // namespace detail

at::Tensor dense_block(const at::Tensor& x, at::TensorList weights, at::TensorList biases, double slope, double gain,
                       const std::optional<at::Tensor>& mask) {
  return detail::kDenseBlock(x, weights, biases, slope, gain, mask);
}

}  // namespace gan::ops
