// The one policy for batches: how large they are, what a job invests in their speed, and how they shrink.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/options.h"
#include "runtime/target.h"

namespace gan::runtime {

struct Workload {
  int64_t pictures;
  int64_t pixels, bytes;  ///< one picture's size, and the memory that it takes while it is made
  int64_t largest_batch = 64;
  bool can_pad_batches = true;  ///< a batch that is not full may be filled up with copies
};

struct Plan {
  int batch = 1;
  bool pad_batches = false;  ///< fill the last batch up, so that every batch runs the same kernels
  bool graph = false;        ///< replay a CUDA graph
  bool recall = false;       ///< use the choices that earlier runs have measured
  bool tune = false;         ///< measure those that are missing
  bool search = false;       ///< have cuDNN time its kernels, which it must do again in every process
};

/// `gpu_bytes` is the memory that is free on the GPU, or nullopt for the CPU.
Plan make_plan(const Options& options, const Workload& workload, std::optional<int64_t> gpu_bytes);

/// Plans for the memory that the target has free now.
Plan make_plan(const Options& options, const Workload& workload, const Target& target);

/// The batch size to go on with after memory has run out at `batch`. The log gets a warning.
int halved_batch(const Target& target, int batch);

}  // namespace gan::runtime
