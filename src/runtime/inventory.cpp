#include "runtime/inventory.h"

#include <torch/version.h>

#include <regex>

#include "base/system.h"
#include "ops/cpu_runtime.h"
#include "runtime/gpu.h"

namespace gan::runtime {

bool Gpu::has_tensor_cores() const {
  constexpr int kTuring = 75;
  return capability != kTuring || !std::regex_search(name, std::regex(R"(\b(GTX 16\d\d|T\d{3,4}|MX ?\d{3})\b)"));
}

Inventory take_inventory() {
  Inventory inventory{.libtorch_version = TORCH_VERSION,
                      .cuda_version = gpu::cuda_version(),
                      .cuda_architectures = gpu::architectures(),
                      .cpu_name = cpu_name(),
                      .cpu_instructions = ops::cpu::instruction_set(),
                      .cores = usable_cores(),
                      .gpus = {},
                      .why_no_gpu = gpu::why_none().value_or("")};
  for (int i = 0; i < gpu::count(); ++i) inventory.gpus.push_back(gpu::describe(i));
  return inventory;
}

}  // namespace gan::runtime
