// All that the runtime needs of CUDA itself. gpu_cuda.cpp or gpu_none.cpp defines it, as the build allows.
#pragma once

#include <c10/core/Device.h>

#include <functional>
#include <optional>
#include <string>

#include "runtime/inventory.h"

namespace gan::runtime::gpu {

/// The toolkit's version and the code in this build, such as "13.0" and "sm_86, PTX 86". Both are empty in a build
/// without CUDA.
std::string cuda_version();
std::string architectures();

/// Why no GPU can be used, with the cure; nothing if there is one.
std::optional<std::string> why_none();

int count();
Gpu describe(int index);

/// Why this build cannot run on a GPU that exists, with the cure; nothing if it can. This starts the GPU's context.
std::optional<std::string> why_unusable(int index);

/// Whether the driver has to compile our kernels for the GPU that why_unusable has just accepted.
bool runs_from_ptx();

/// The card, its driver and the libraries: what a timing on it depends on.
std::string fingerprint(c10::Device device);

/// The memory that could still be allocated.
int64_t available_bytes(c10::Device device);

/// The most memory that libtorch has held since the last reset, used or not.
int64_t peak_reserved_bytes(c10::Device device);
void reset_peak(c10::Device device);

/// Has libtorch allocate now the workspaces that cuBLAS keeps for the current stream.
void allocate_workspaces();

/// Frees the workspaces of every stream. It does nothing while a graph is alive, which may use them.
void release_workspaces();

/// Gives back the memory that libtorch holds but does not use.
void release_cache();

/// Records what `work` enqueues on the current stream, which must not be the default one, and returns a function that
/// enqueues it again. What `work` allocates stays at the same addresses for as long as that function lives.
std::function<void()> capture(const std::function<void()>& work);

}  // namespace gan::runtime::gpu
