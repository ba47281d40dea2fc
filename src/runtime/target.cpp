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

Target choose_target(const Options& options) {
  Target target{c10::kCPU, cpu_name(), c10::kFloat, threads_that_fit(options)};
  keep_headroom();
  configure_libtorch(options, target.threads);

  std::optional<std::string> obstacle;
  if (options.device != DeviceKind::kCpu) {
    obstacle = why_not_gpu(options.device_index);
    if (!obstacle) {
      target.device = {c10::kCUDA, static_cast<c10::DeviceIndex>(options.device_index)};
      const Gpu card = gpu::describe(options.device_index);
      target.device_name = card.name;
      // Without tensor cores float16 gains little, and other programs get black pictures from it on these cards.
      const bool half =
          options.precision == Precision::kAuto ? card.has_tensor_cores() : options.precision == Precision::kFp16;
      if (half) target.dtype = c10::kHalf;
      at::globalContext().lazyInitDevice(c10::kCUDA);
    } else if (options.device == DeviceKind::kCuda) {
      throw UserError(concat("--device cuda: ", *obstacle, ". Or use --device cpu."));
    }
  }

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
