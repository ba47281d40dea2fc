#pragma once

#include <cstdint>

namespace gan::jobs {

/// One process's part of a job: every `count`th item, from number `index`.
struct Shard {
  int index = 0, count = 1;

  bool takes(int64_t item) const { return item % count == index; }
  /// How many of the first `items` it takes.
  int64_t share_of(int64_t items) const { return (items + count - 1 - index) / count; }
};

}  // namespace gan::jobs
