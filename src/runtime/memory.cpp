#include "runtime/memory.h"

#include <c10/core/CPUAllocator.h>
#include <c10/util/Exception.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/error.h"
#include "base/system.h"

namespace gan::runtime {
namespace {

class HeadroomAllocator : public c10::Allocator {
 public:
  HeadroomAllocator() { c10::SetCPUAllocator(this); }

  c10::DataPtr allocate(size_t bytes) override {
    c10::DataPtr memory = inner_->allocate(bytes);
    if (!has_room_for(kHeadroomBytes)) throw std::bad_alloc();
    return memory;
  }
  c10::DeleterFnPtr raw_deleter() const override { return inner_->raw_deleter(); }
  void copy_data(void* to, const void* from, size_t count) const override { inner_->copy_data(to, from, count); }

 private:
  c10::Allocator* inner_ = c10::GetCPUAllocator();
};

}  // namespace

void keep_headroom() {
  if (!has_memory_limit()) return;
  static HeadroomAllocator allocator;
}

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

bool has_memory_for(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    if (!memory_ran_out(error)) throw;
    return false;
  }
}

}  // namespace gan::runtime
