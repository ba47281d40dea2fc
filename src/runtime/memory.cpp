#include "runtime/memory.h"

#include <c10/util/Exception.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/error.h"

namespace gan::runtime {

bool gpu_memory_ran_out(const std::exception& error) {
  constexpr auto kPhrases = std::to_array<std::string_view>({"CUDA error: out of memory", "CUBLAS_STATUS_ALLOC_FAILED",
                                                             "CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"});
  if (dynamic_cast<const c10::OutOfMemoryError*>(&error) != nullptr) return true;
  const std::string_view message = error.what();
  return std::ranges::any_of(kPhrases, [&](auto phrase) { return message.find(phrase) != std::string_view::npos; });
}

bool memory_ran_out(const std::exception& error) { return gpu_memory_ran_out(error) || host_memory_ran_out(error); }

}  // namespace gan::runtime
