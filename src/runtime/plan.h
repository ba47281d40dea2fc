// How much a job should invest in its own speed.
#pragma once

#include <cstdint>

#include "runtime/options.h"

namespace gan::runtime {

struct Workload {
  int64_t pictures;
  int64_t pixels, bytes;  ///< of one picture: its size, and the memory that it takes while it is made
};

struct Plan {
  int batch = 1;
  bool pad_batches = false;  ///< fill the last batch up, so that every batch runs the same kernels
  bool graph = false;        ///< replay a CUDA graph
  bool recall = false;       ///< use the choices that earlier runs have measured
  bool tune = false;         ///< measure those that are missing
  bool search = false;       ///< have cuDNN time its kernels, which it must do again in every process
};

/// `gpu_bytes` is the memory that is free on the GPU, or nothing for the CPU.
Plan make_plan(const Options& options, const Workload& workload, std::optional<int64_t> gpu_bytes);

}  // namespace gan::runtime
