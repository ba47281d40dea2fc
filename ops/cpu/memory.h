// Memory that is cheap to touch for the first time.
#pragma once

#include <cstdint>

namespace gan::ops::cpu {

inline constexpr int kCacheLineFloats = 16;

/// Asks for the whole huge pages inside a block that is about to be written. A fresh map of 400 MB then takes 200
/// page faults and not 100,000. Only a hint: it does nothing to pages that exist, or where the system declines.
void prefer_huge_pages(void* data, int64_t bytes);

/// Lends at least `floats` uninitialised floats, aligned to a cache line, until this thread's next call. The thread
/// keeps its largest block, because to have fresh pages cleared for each layer would cost as much as a small layer
/// does.
float* borrow_scratch(int64_t floats);

}  // namespace gan::ops::cpu
