// Telling a lack of memory from other failures.
#pragma once

#include <exception>

namespace gan::runtime {

/// As libtorch's allocator, the driver, cuBLAS or cuDNN says it.
bool gpu_memory_ran_out(const std::exception& error);

/// On the GPU or on the host.
bool memory_ran_out(const std::exception& error);

}  // namespace gan::runtime
