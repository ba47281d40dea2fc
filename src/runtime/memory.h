// Running out of memory: making it an exception, and telling it from other failures.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>

namespace gan::runtime {

/// The memory that is kept free on the host for the libraries' own needs. oneDNN crashes, or fails for good, when it
/// finds no room for the code that it generates.
inline constexpr int64_t kHeadroomBytes = 96 << 20;

/// If the process has a limit on its memory, a CPU tensor that would leave less than kHeadroomBytes is refused from
/// now on.
void keep_headroom();

/// Whether the error says that the GPU's memory ran out, in the words of libtorch, the driver, cuBLAS or cuDNN.
bool gpu_memory_ran_out(const std::exception& error);

/// Whether the error says that memory ran out, on the GPU or on the host.
bool memory_ran_out(const std::exception& error);

/// Does `work`, and returns false if memory ran out in it.
bool has_memory_for(const std::function<void()>& work);

}  // namespace gan::runtime
