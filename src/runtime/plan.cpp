#include "runtime/plan.h"

#include <algorithm>
#include <bit>

namespace gan::runtime {
namespace {

constexpr int64_t kMegapixel = 1 << 20;

int64_t automatic_batch(const Workload& workload, int64_t gpu_bytes) {
  // Beyond this a batch gains under 1%, and only delays the first file.
  constexpr int64_t kPixelsThatFillACard = 8 * kMegapixel;
  constexpr int64_t kLargest = 64;
  // The rest is for the weights, cuDNN's workspace, and the gaps between maps of different sizes.
  const int64_t fitting = gpu_bytes / 3 / workload.bytes;
  const int64_t batch = std::clamp<int64_t>(std::min(kPixelsThatFillACard / workload.pixels, fitting), 1, kLargest);
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(batch)));
}

}  // namespace

Plan make_plan(const Options& options, const Workload& workload, std::optional<int64_t> gpu_bytes) {
  // A capture costs about as much as 30 batches lose to their launches, and tuning or a search takes about a second.
  constexpr int64_t kBatchesThatRepayAGraph = 32;
  constexpr int64_t kPixelsThatRepayTuning = 4096 * kMegapixel;
  constexpr int64_t kPixelsThatRepayASearch = 32768 * kMegapixel;

  const bool automatic = gpu_bytes && !options.deterministic && !options.reference_ops;
  int64_t batch = options.batch.value_or(automatic ? automatic_batch(workload, *gpu_bytes) : 1);
  if (!options.deterministic) batch = std::min(batch, workload.pictures);
  // The CPU's matrix products round a row according to its place, and a batch gains nothing there.
  if (options.deterministic && !gpu_bytes) batch = 1;
  return {.batch = static_cast<int>(batch),
          .pad_batches = gpu_bytes.has_value(),
          .graph = gpu_bytes && !options.reference_ops && workload.pictures / batch >= kBatchesThatRepayAGraph,
          .recall = automatic,
          .tune = automatic && workload.pictures >= kPixelsThatRepayTuning / workload.pixels,
          .search = automatic && workload.pictures >= kPixelsThatRepayASearch / workload.pixels};
}

}  // namespace gan::runtime
