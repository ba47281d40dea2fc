#include "runtime/target.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>

#include "base/error.h"
#include "base/log.h"
#include "base/system.h"
#include "base/text.h"
#include "ops/cpu_runtime.h"
#include "runtime/gpu.h"
#include "runtime/memory.h"

namespace gan::runtime {
namespace {

std::optional<std::string> why_not_gpu(int index) {
  if (auto reason = gpu::why_none()) return reason;
  if (index >= gpu::count()) {
    return concat("there is no cuda:", index, ", as the cards are numbered from 0 to ", gpu::count() - 1);
  }
  return gpu::why_unusable(index);
}

/// libtorch hangs or exits when it cannot start a thread, so the room for their stacks is checked first.
int threads_that_fit(const Options& options) {
  constexpr int64_t kPools = 3;  // libtorch has two, and stop_spinning adds one
  const auto bytes_for = [](int threads) { return kPools * (threads - 1) * thread_stack_bytes(); };
  int threads = options.threads.value_or(usable_cores());
  while (threads > 1 && !has_room_for(bytes_for(threads) + kHeadroomBytes)) {
    if (options.threads) {
      throw UserError(
          concat("out of memory: ", threads, " threads need ", bytes_for(threads) >> 20,
                 " MiB for their stacks. Pass fewer --threads, or raise the limit that `ulimit -a` shows."));
    }
    threads /= 2;
  }
  return threads;
}

void configure_libtorch(const Options& options, int threads) {
  at::set_num_threads(threads);
  ops::cpu::stop_spinning();
  at::Context& context = at::globalContext();
  context.setAllowTF32CuDNN(false);
  context.setAllowTF32CuBLAS(false);
  context.setAllowFP16ReductionCuBLAS(false);
  context.setSDPUseCuDNN(false);  // It compiles its kernels at run time.
  context.setDeterministicCuDNN(options.deterministic);
}

}  // namespace

Target target_on(c10::Device device, Precision precision) {
  if (device.is_cpu()) return {device, cpu_name(), c10::kFloat, at::get_num_threads()};
  if (!device.is_cuda()) throw UserError(concat(device, ": only the CPU and NVIDIA's GPUs are supported."));
  if (const auto obstacle = why_not_gpu(device.index())) throw UserError(concat(device, ": ", *obstacle, "."));
  const Gpu card = gpu::describe(device.index());
  // Without tensor cores float16 gains little, and other programs get black pictures from it on these cards.
  const bool half = precision == Precision::kAuto ? card.has_tensor_cores() : precision == Precision::kFp16;
  at::globalContext().lazyInitDevice(c10::kCUDA);
  return {device, card.name, half ? c10::kHalf : c10::kFloat, at::get_num_threads()};
}

Target choose_target(const Options& options) {
  const int threads = threads_that_fit(options);
  keep_headroom();
  configure_libtorch(options, threads);

  const bool wants_gpu = options.device != DeviceKind::kCpu;
  const std::optional<std::string> obstacle = wants_gpu ? why_not_gpu(options.device_index) : std::nullopt;
  if (obstacle && options.device == DeviceKind::kCuda) {
    throw UserError(concat("--device cuda: ", *obstacle, ". Or use --device cpu."));
  }
  const auto index = static_cast<c10::DeviceIndex>(options.device_index);
  Target target = target_on(wants_gpu && !obstacle ? c10::Device(c10::kCUDA, index) : c10::kCPU, options.precision);
  target.threads = threads;

  const std::string choice = concat("Using ", target.device, " (", target.device_name, ") in ", target.precision(),
                                    obstacle ? ": " + *obstacle : "", ".");
  (obstacle && has_nvidia_driver() ? log::warning : log::info)(choice);
  if (target.device.is_cuda() && gpu::runs_from_ptx()) {
    log::info(
        "This build has no machine code for the card, so the driver compiles its PTX, once. Run `make` on this machine "
        "for the fastest kernels.");
  }
  if (options.precision == Precision::kFp16 && target.device.is_cpu()) {
    log::info("--precision fp16 has no effect on the CPU, where fp32 is faster.");
  }
  return target;
}

}  // namespace gan::runtime
