// A build without CUDA has no GPU, so nothing asks about one.
#include <stdexcept>

#include "runtime/gpu.h"

namespace gan::runtime::gpu {
namespace {

[[noreturn]] void absent() { throw std::logic_error("this build has no CUDA"); }

}  // namespace

std::string cuda_version() { return ""; }
std::string architectures() { return ""; }

std::optional<std::string> why_none() {
  return "this build has no CUDA; to use an NVIDIA card, build it again on this machine, which says what is missing";
}

int count() { return 0; }
Gpu describe(int) { absent(); }
std::optional<std::string> why_unusable(int) { absent(); }
bool runs_from_ptx() { absent(); }
std::string fingerprint(c10::Device) { absent(); }
int64_t available_bytes(c10::Device) { absent(); }
int64_t peak_reserved_bytes(c10::Device) { absent(); }
void reset_peak(c10::Device) { absent(); }
void allocate_workspaces() { absent(); }
void release_workspaces() {}
void release_cache() { absent(); }
std::function<void()> capture(const std::function<void()>&) { absent(); }

}  // namespace gan::runtime::gpu
