#include "ops/conv2d.h"

#include <ATen/ops/conv2d.h>
#include <ATen/ops/conv_transpose2d.h>

#include "ops/autograd/gradient_rule.h"
#include "ops/detail/calls.h"
#include "ops/detail/conv_arguments.h"
#include "ops/detail/operator.h"

#ifdef GAN_WITH_CUDA
#include "ops/cuda/tiled_conv/bindings.h"
#endif

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kConv2dName = "conv2d";

at::Tensor conv2d_decomposition(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  check_convolution(kConv2dName, x, weight, padding);
  return at::conv2d(x, weight, {}, 1, at::IntArrayRef{padding});
}

/// cuDNN computes channels in multiples of at least this, and so wastes much of its work on other counts.
constexpr int64_t kWholeChannels = 32;

/// The gradient of x is a convolution too, with the weight turned round, and so has the same fast routes. A large 3x3
/// weight that cuDNN would take anyway is not worth turning.
at::Tensor conv2d_backward(const at::Tensor& dy, const at::Tensor& weight, int64_t padding) {
  constexpr int64_t kMostThinChannels = 128;
  const int64_t out = weight.size(0), in = weight.size(1), side = weight.size(2);
  if (side == 1) return ops::conv2d(dy, weight.transpose(0, 1), 0);
  if (dy.is_cuda() && out % kWholeChannels == 0 && in % kWholeChannels == 0 && std::max(out, in) > kMostThinChannels) {
    return at::conv_transpose2d(dy, weight, {}, 1, padding);
  }
  return ops::conv2d(dy, weight.flip({2, 3}).transpose(0, 1).contiguous(dy.suggest_memory_format()),
                     side - 1 - padding);
}

at::Tensor conv2d_with_gradients(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  check_convolution(kConv2dName, x, weight, padding);
  const at::MemoryFormat layout = x.suggest_memory_format();
  const GradientRule rule{
      .variables = padding < weight.size(2) ? 1U : 0U,
      .run = [=](const Tensors& t) -> Tensors { return {ops::conv2d(t[0], t[1], padding)}; },
      .in_steps = [=](const Tensors& t) -> Tensors { return {conv2d_decomposition(t[0], t[1], padding)}; },
      .gradient = [=](const Tensors& t, const Tensors& dy) -> Tensors {
        return {conv2d_backward(dy[0].contiguous(layout), t[1], padding)};
      },
      .linear = true};
  return differentiate({x, weight}, rule)[0];
}

const Operator kConv2d(kConv2dName, "(Tensor x, Tensor weight, int padding) -> Tensor", conv2d_decomposition,
                       conv2d_with_gradients);

/// Checks the arguments, and says whether they are dense, channels-last, 3x3 and padded by at most 2.
bool is_conv3x3(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  check_convolution(kConv2dName, x, weight, padding);
  return weight.size(2) == 3 && padding <= 2 && is_channels_last(x);
}

Call<Conv3x3Problem> prepare_conv3x3(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  const int64_t growth = 2 * padding - 2;
  Call<Conv3x3Problem> call;
  call.result = x.new_empty({x.size(0), x.size(2) + growth, x.size(3) + growth, weight.size(0)}).permute({0, 3, 1, 2});
  call.problem = {scalar_of(kConv2dName, x), map_of(x), map_of(call.result),
                  call.held.dense(weight.permute({0, 2, 3, 1})), static_cast<int>(padding)};
  return call;
}

at::Tensor empty_conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  check_convolution(kConv2dName, x, weight, padding);
  const int64_t growth = 2 * padding - weight.size(2) + 1;
  return empty_map_like(x, weight.size(0), x.size(2) + growth, x.size(3) + growth);
}

/// conv2d through libtorch: a matrix product for a 1x1 kernel on a channels-last map, and otherwise a convolution.
at::Tensor library_conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  if (weight.size(2) != 1 || padding != 0 || !is_channels_last(x)) return conv2d_decomposition(x, weight, padding);
  const at::Tensor pixels = x.permute({0, 2, 3, 1}).reshape({-1, x.size(1)});
  return pixels.mm(weight.flatten(1).t()).view({x.size(0), x.size(2), x.size(3), weight.size(0)}).permute({0, 3, 1, 2});
}

bool suits_cpu_conv1x1(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  return weight.size(2) == 1 && padding == 0 && x.scalar_type() == at::kFloat && is_channels_last(x) &&
         cpu::takes_conv1x1(x.numel() / x.size(1), weight.size(0));
}

Call<Conv1x1Problem> prepare_conv1x1(const at::Tensor& x, const at::Tensor& weight) {
  Call<Conv1x1Problem> call;
  call.result = empty_channels_last(x, weight.size(0), x.size(2), x.size(3));
  call.problem = {x.const_data_ptr<float>(),
                  call.held.floats(weight),
                  call.result.data_ptr<float>(),
                  x.numel() / x.size(1),
                  x.size(1),
                  weight.size(0)};
  return call;
}

at::Tensor conv2d_on_cpu(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  if (is_conv3x3(x, weight, padding) && x.scalar_type() == at::kFloat) {
    return kOnCpu<prepare_conv3x3, cpu::conv3x3>(x, weight, padding);
  }
  if (suits_cpu_conv1x1(x, weight, padding)) return kOnCpu<prepare_conv1x1, cpu::conv1x1>(x, weight);
  return library_conv2d(x, weight, padding);
}

#ifdef GAN_WITH_CUDA
at::Tensor conv2d_on_cuda(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  if (!is_conv3x3(x, weight, padding) || x.scalar_type() != at::kHalf) return library_conv2d(x, weight, padding);
  if (x.size(1) % kWholeChannels != 0 || weight.size(0) % kWholeChannels != 0) {
    if (const OptionalTensor y = by_tiles(x, weight, padding)) return *y;
  } else if (const auto call = prepare_conv3x3(x, weight, padding);
             kTryLaunch<cuda::conv3x3>(call.problem, x.device())) {
    return call.result;
  }
  return library_conv2d(x, weight, padding);
}
#endif

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  m.impl(kConv2dName, c10::DispatchKey::Meta, &empty_conv2d);
  m.impl(kConv2dName, c10::DispatchKey::CPU, &conv2d_on_cpu);
#ifdef GAN_WITH_CUDA
  m.impl(kConv2dName, c10::DispatchKey::CUDA, &conv2d_on_cuda);
#endif
}

}  // namespace detail

at::Tensor conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  const ReferenceScope scope(ExactConvolutionScope::active());
  return detail::kConv2d(x, weight, padding);
}

}  // namespace gan::ops
