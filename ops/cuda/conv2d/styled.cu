// kernel.cuh with StyleGAN2's passes, so that a thin layer reads its input and writes its result and nothing else.
#include "ops/cuda/conv2d/coloured_rows.cuh"
#include "ops/cuda/conv2d/doubled_rows.cuh"
#include "ops/cuda/conv2d/kernel.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace conv2d {
namespace {

template <typename Pass>
StyledParams<Pass> styled_params(const detail::StyledConvProblem<Pass>& problem, int64_t channels) {
  const StyledProblem& s = problem.pass.styled;
  return {params_for(s.x, problem.weight, s.y.data, channels, 1), problem.pass};
}

}  // namespace
}  // namespace conv2d

cudaError_t conv_styled_act(const detail::ConvStyledProblem& problem, cudaStream_t stream) {
  const StyledProblem& s = problem.pass.styled;
  if (s.scalar != Scalar::kHalf || s.x.c != problem.outputs) return cudaErrorNotSupported;
  const auto p = conv2d::styled_params(problem, problem.outputs);
  if (s.x.c == 32) return conv2d::launch<conv2d::ColouredRows, 32, 1>(p, stream);
  return s.x.c == 64 ? conv2d::launch<conv2d::ColouredRows, 64, 2>(p, stream) : cudaErrorNotSupported;
}

cudaError_t up_conv_styled_act(const detail::UpConvStyledProblem& problem, cudaStream_t stream) {
  const StyledProblem& s = problem.pass.styled;
  if (s.scalar != Scalar::kHalf || problem.outputs % conv2d::kGroupChannels != 0) return cudaErrorNotSupported;
  const auto p = conv2d::styled_params(problem, 2 * problem.outputs);
  if (s.x.c == 64) return conv2d::launch<conv2d::DoubledRows, 64, 1>(p, stream);
  return s.x.c == 128 ? conv2d::launch<conv2d::DoubledRows, 128, 1>(p, stream) : cudaErrorNotSupported;
}

}  // namespace gan::ops::cuda
