// What this build and this machine offer. No torch header.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gan::runtime {

struct Gpu {
  std::string name;
  int capability = 0;  ///< such as 86 for sm_86
  int64_t memory_bytes = 0;

  /// The GTX 16 series, the T400 to T2000, and the MX450 and MX550 are sm_75 like the RTX 20 series, but have none.
  bool has_tensor_cores() const;
};

struct Inventory {
  std::string libtorch_version;
  std::string cuda_version, cuda_architectures;  ///< empty in a build without CUDA
  std::string cpu_name, cpu_instructions;
  int cores = 0;
  std::vector<Gpu> gpus;
  std::string why_no_gpu;  ///< with the cure, where `gpus` is empty
};

Inventory take_inventory();

}  // namespace gan::runtime
