// The step between an operator's tensors and a kernel's pointers, which is the same for every backend: check the
// arguments, allocate the result, and describe the problem. The arguments are those of the operator's schema.
#pragma once

#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include <memory>
#include <tuple>
#include <type_traits>

#include "ops/detail/arguments.h"
#include "ops/detail/bias_gradient.h"
#include "ops/detail/kernels.h"

#ifdef GAN_WITH_CUDA
#include "ops/cuda/launch.h"
#endif

namespace gan::ops::detail {

using TensorPair = std::tuple<at::Tensor, at::Tensor>;

template <typename Problem, typename Result = at::Tensor>
struct Call {
  Problem problem{};
  Result result;
  Held held;
};

/// The result of a gradient's kernel.
struct Gradient {
  at::Tensor map;
  std::unique_ptr<BiasGradient> bias;  ///< null if it is not wanted
};

inline at::Tensor first_result(const at::Tensor& result) { return result; }
inline at::Tensor first_result(const TensorPair& result) { return std::get<0>(result); }
inline at::Tensor first_result(const Gradient& result) { return result.map; }

/// What the operator returns once its kernel has run.
template <typename Result>
Result returned_value(const Result& result) {
  return result;
}
inline TensorPair returned_value(const Gradient& result) {
  return {result.map, result.bias ? result.bias->total(result.map) : result.map.new_empty({0})};
}

/// Binds a kernel to an operator. `run` has the operator's signature. It prepares the call and, unless the result is
/// empty, calls `kLaunch(problem, device)`.
template <auto kPrepare, auto kLaunch>
struct Bind;

template <typename Problem, typename Result, typename... Arguments, Call<Problem, Result> (*kPrepare)(Arguments...),
          auto kLaunch>
struct Bind<kPrepare, kLaunch> {
  static auto run(Arguments... arguments) {
    const Call<Problem, Result> call = kPrepare(arguments...);
    const at::Tensor result = first_result(call.result);
    if (result.numel() > 0) kLaunch(call.problem, result.device());
    return returned_value(call.result);
  }
};

template <auto kKernel>
constexpr auto kRunOnCpu = [](const auto& problem, at::Device) { kKernel(problem); };

template <auto kPrepare, auto kKernel>
constexpr auto kOnCpu = &Bind<kPrepare, kRunOnCpu<kKernel>>::run;

/// On the meta device an operator checks its arguments and gives results of the right shapes, types and strides.
constexpr auto kRunNothing = [](const auto&, at::Device) {};

/// Gives the dispatcher an operator's kernels for the CPU, CUDA and the meta device. `kPrepare` takes the operator's
/// arguments and returns a Call. A device whose kernel is nullptr runs the decomposition.
template <auto kPrepare, auto kCpuKernel, auto kCudaKernel>
void register_kernels(torch::Library& library, const char* name) {
  library.impl(name, c10::DispatchKey::Meta, &Bind<kPrepare, kRunNothing>::run);
  if constexpr (!std::is_null_pointer_v<decltype(kCpuKernel)>) {
    library.impl(name, c10::DispatchKey::CPU, kOnCpu<kPrepare, kCpuKernel>);
  }
#ifdef GAN_WITH_CUDA
  if constexpr (!std::is_null_pointer_v<decltype(kCudaKernel)>) {
    library.impl(name, c10::DispatchKey::CUDA, &Bind<kPrepare, kLaunch<kCudaKernel>>::run);
  }
#endif
}

}  // namespace gan::ops::detail
