// kernel.cuh as a convolution and nothing more. Without wgmma that is left to cuDNN.
#include "ops/cuda/conv2d/kernel.cuh"
#include "ops/cuda/conv2d/plain_rows.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace conv2d {
namespace {

template <int kIn>
cudaError_t launch_plain(const ConvParams& p, cudaStream_t stream) {
  return p.out_channels % (2 * kGroupChannels) == 0 ? launch<PlainRows, kIn, 2>(p, stream)
                                                    : launch<PlainRows, kIn, 1>(p, stream);
}

}  // namespace
}  // namespace conv2d

cudaError_t conv3x3(const detail::Conv3x3Problem& problem, cudaStream_t stream) {
  const Map& y = problem.y;
  if (problem.scalar != Scalar::kHalf || y.c == 0 || y.c % conv2d::kGroupChannels != 0 || y.c > 128) {
    return cudaErrorNotSupported;
  }
  const conv2d::ConvParams p = conv2d::params_for(problem.x, problem.weight, y.data, y.c, problem.padding);
  switch (problem.x.c) {
    case 32:
      return conv2d::launch_plain<32>(p, stream);
    case 64:
      return conv2d::launch_plain<64>(p, stream);
    case 96:
      return conv2d::launch_plain<96>(p, stream);
    case 128:
      return conv2d::launch<conv2d::PlainRows, 128, 1>(p, stream);
    default:
      return cudaErrorNotSupported;
  }
}

}  // namespace gan::ops::cuda
