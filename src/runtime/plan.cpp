#include "runtime/plan.h"

#include <algorithm>
#include <bit>

#include "base/log.h"
#include "base/text.h"
#include "runtime/gpu.h"

namespace gan::runtime {
namespace {

constexpr int64_t kMegapixel = 1 << 20;

int64_t automatic_batch(const Workload& workload, int64_t gpu_bytes) {
  // Beyond this a batch gains under 1%, and only delays the first file.
  constexpr int64_t kPixelsThatFillACard = 8 * kMegapixel;
  // The rest is for the weights, cuDNN's workspace, and the gaps between maps of different sizes.
  const int64_t fitting = gpu_bytes / 3 / workload.bytes;
  const int64_t batch =
      std::clamp<int64_t>(std::min(kPixelsThatFillACard / workload.pixels, fitting), 1, workload.largest_batch);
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
  // Only batches of one size meet the same kernels, and the CPU's matrix products round a row according to its place.
  const bool pad_batches = gpu_bytes && workload.can_pad_batches;
  if (options.deterministic && !pad_batches && batch > 1) {
    log::info("--batch has no effect with --deterministic here, which takes one picture at a time.");
    batch = 1;
  }
  return {.batch = static_cast<int>(batch),
          .pad_batches = pad_batches,
          .graph = gpu_bytes && !options.reference_ops && workload.pictures / batch >= kBatchesThatRepayAGraph,
          .recall = automatic,
          .tune = automatic && workload.pictures >= kPixelsThatRepayTuning / workload.pixels,
          .search = automatic && workload.pictures >= kPixelsThatRepayASearch / workload.pixels};
}

Plan make_plan(const Options& options, const Workload& workload, const Target& target) {
  return make_plan(options, workload,
                   target.device.is_cpu() ? std::nullopt : std::optional(gpu::available_bytes(target.device)));
}

int halved_batch(const Target& target, int batch) {
  log::warning(concat(target.device, " ran out of memory at batch ", batch, ". Going on with ", batch / 2, "."));
  return batch / 2;
}

}  // namespace gan::runtime
