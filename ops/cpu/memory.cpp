#include "ops/cpu/memory.h"

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

#include "ops/cpu/integers.h"

namespace gan::ops::cpu {
namespace {

constexpr int64_t kHugePage = int64_t{2} << 20;

}  // namespace

void prefer_huge_pages(void* data, int64_t bytes) {
  auto space = static_cast<size_t>(bytes);
  if (std::align(kHugePage, kHugePage, data, space) != nullptr) {
    madvise(data, space / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

float* borrow_scratch(int64_t floats) {
  thread_local std::unique_ptr<void, decltype(&std::free)> block(nullptr, &std::free);
  thread_local int64_t capacity = 0;
  const int64_t bytes = round_up(floats * int64_t{sizeof(float)}, kHugePage);
  if (bytes > capacity) {
    block.reset();
    capacity = 0;
    block.reset(std::aligned_alloc(kHugePage, bytes));
    if (block == nullptr) throw std::bad_alloc();
    capacity = bytes;
    prefer_huge_pages(block.get(), bytes);
  }
  return static_cast<float*>(block.get());
}

}  // namespace gan::ops::cpu
