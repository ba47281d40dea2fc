#include "base/huge_pages.h"

#include <sys/mman.h>

#include <new>

namespace gan {

std::shared_ptr<float> allocate_floats(size_t count) {
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr size_t kCacheLine = 64;
  const size_t bytes = count * sizeof(float);
  const std::align_val_t alignment{bytes >= kHugePage ? kHugePage : kCacheLine};
  void* memory = ::operator new(bytes, alignment);
  if (bytes >= kHugePage) ::madvise(memory, bytes, MADV_HUGEPAGE);  // only a hint, so it may fail
  return {static_cast<float*>(memory), [alignment](float* floats) { ::operator delete(floats, alignment); }};
}

}  // namespace gan
