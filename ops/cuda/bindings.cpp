// Registers the CUDA kernels with the dispatcher.
#include <torch/library.h>

#include "ops/cuda/kernels.h"
#include "ops/cuda/launch.h"
#include "ops/detail/calls.h"

namespace gan::ops::detail {
namespace {

bool launch_mixed(const FilteredLReluProblem& problem, at::Device device) {
  const c10::cuda::CUDAGuard guard(device);
  const cudaError_t status = cuda::filtered_lrelu(problem, c10::cuda::getCurrentCUDAStream());
  if (status == cudaErrorNotSupported) return false;
  check_launch(status, device);
  return true;
}

template <auto kPrepare, auto kKernel>
constexpr auto kOnCuda = &Bind<kPrepare, kLaunch<kKernel>>::run;

at::Tensor conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  const c10::cuda::CUDAGuard guard(x.device());
  if (is_conv3x3(x, weight, padding)) {
    const Call<Conv3x3Problem> call = prepare_conv3x3(x, weight, padding);
    if (cuda::takes_thin_conv3x3(call.problem)) {
      kLaunch<cuda::thin_conv3x3>(call.problem, x.device());
      return call.result;
    }
  }
  return library_conv2d(x, weight, padding);
}

}  // namespace

TORCH_LIBRARY_IMPL(gan, CUDA, m) {
  m.impl("bias_act", kOnCuda<prepare_bias_act, cuda::bias_act>);
  m.impl("bias_act_gradient", kOnCuda<prepare_bias_act_gradient, cuda::bias_act>);
  m.impl("upfirdn2d", kOnCuda<prepare_upfirdn2d, cuda::upfirdn2d>);
  m.impl("filtered_lrelu", kOnCuda<prepare_filtered_lrelu, cuda::filtered_lrelu>);
  m.impl("filtered_lrelu_gradient", kOnCuda<prepare_filtered_lrelu_gradient, cuda::filtered_lrelu>);
  m.impl("modulated_filtered_lrelu", &BindModulated<kLaunch<cuda::filtered_lrelu>, launch_mixed>::run);
  m.impl("to_pixels", kOnCuda<prepare_to_pixels, cuda::to_pixels>);
  m.impl("fourier_features", kOnCuda<prepare_fourier_features, cuda::fourier_features>);
  m.impl("modulation", kOnCuda<prepare_modulation, cuda::modulation>);
  m.impl("conv2d", &conv2d);
}

}  // namespace gan::ops::detail
