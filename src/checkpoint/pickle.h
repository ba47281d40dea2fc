// Reads Python's pickle protocols 2 to 5 as data. It has no way to import or to call anything.
#pragma once

#include "checkpoint/byte_reader.h"
#include "checkpoint/limits.h"
#include "checkpoint/value.h"

namespace gan::checkpoint {

struct Pickle {
  const Value* root;
  Items persistent_ids;  ///< the `id` of every PersistentId in it
  size_t steps;          ///< the number of instructions read, plus `steps_before`
};

/// Reads one pickle and leaves `input` just after it. The values live in `arena` and point into the input's bytes;
/// text and bytes are stepped over, not read. Throws a ContentError if it is damaged, nests deeper than kMaxNesting
/// or takes more than `max_steps` instructions, of which the pickles before it in the file took `steps_before`.
Pickle read_pickle(ByteReader& input, ValueArena& arena, size_t max_steps = kMaxPickleSteps, size_t steps_before = 0);

}  // namespace gan::checkpoint
