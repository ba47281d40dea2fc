#include "runtime/memory.h"

#include <c10/util/Exception.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/error.h"

namespace gan::runtime {

bool gpu_memory_ran_out(const std::exception& error) {
  // libtorch passes over each of cuDNN's engines whose workspace does not fit, and then says that it found none.
  constexpr auto kPhrases = std::to_array<std::string_view>(
      {": out of memory", "CUBLAS_STATUS_ALLOC_FAILED", "DEVICE_ALLOCATION_FAILED", "was unable to find an engine"});
  if (dynamic_cast<const c10::OutOfMemoryError*>(&error) != nullptr) return true;
  if (dynamic_cast<const c10::Error*>(&error) == nullptr) return false;
  const std::string_view message = error.what();
  return std::ranges::any_of(kPhrases, [&](auto phrase) { return message.find(phrase) != std::string_view::npos; });
}

bool memory_ran_out(const std::exception& error) { return gpu_memory_ran_out(error) || host_memory_ran_out(error); }

}  // namespace gan::runtime
