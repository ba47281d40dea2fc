#include "base/system.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <thread>

namespace gan {
namespace {

/// What follows the colon on the line of a /proc table that starts with `key`.
std::string proc_field(const char* file, std::string_view key) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (!line.starts_with(key)) continue;
    const size_t value = line.find_first_not_of(" \t", line.find(':') + 1);
    return value == std::string::npos ? "" : line.substr(value);
  }
  return "";
}

int64_t proc_bytes(const char* file, std::string_view key) {
  return std::strtoll(proc_field(file, key).c_str(), nullptr, 10) * 1024;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

int usable_cores() {
  cpu_set_t mask;
  int64_t cores =
      sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : int64_t{std::thread::hardware_concurrency()};
  int64_t quota = 0;
  int64_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

int64_t resident_bytes() { return proc_bytes("/proc/self/status", "VmRSS"); }

int64_t peak_resident_bytes() { return proc_bytes("/proc/self/status", "VmHWM"); }

bool has_memory_limit() {
  return std::ranges::any_of(std::array{RLIMIT_DATA, RLIMIT_AS}, [](auto resource) {
    rlimit limit{};
    return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

bool has_room_for(int64_t bytes) {
  void* const trial =
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && ::munmap(trial, bytes) == 0;
}

int64_t thread_stack_bytes() {
  pthread_attr_t defaults;
  size_t bytes = 0;
  ::pthread_attr_init(&defaults);
  ::pthread_attr_getstacksize(&defaults, &bytes);
  ::pthread_attr_destroy(&defaults);
  return static_cast<int64_t>(bytes);
}

void keep_freed_memory() {
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

void prefer_huge_pages(void* data, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20, kSmallestBuffer = 8 * kHugePage;
  if (bytes >= kSmallestBuffer && std::align(kHugePage, kHugePage, data, bytes) != nullptr) {
    ::madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

std::string cpu_name() { return proc_field("/proc/cpuinfo", "model name"); }

bool has_nvidia_driver() {
  std::error_code ignored;
  return std::filesystem::exists("/proc/driver/nvidia/version", ignored) ||
         std::filesystem::exists("/usr/lib/wsl/lib/libcuda.so.1", ignored);
}

std::optional<int> terminal_columns(std::FILE* stream) {
  winsize size{};
  if (::ioctl(::fileno(stream), TIOCGWINSZ, &size) != 0 || environment("TERM") == "dumb") return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::optional<std::filesystem::path> cache_folder() {
  if (const auto chosen = environment("GAN_GENERATE_CACHE")) return *chosen;
  if (const auto cache = environment("XDG_CACHE_HOME")) return std::filesystem::path(*cache) / "gan-generate";
  if (const auto home = environment("HOME")) return std::filesystem::path(*home) / ".cache" / "gan-generate";
  return std::nullopt;
}

}  // namespace gan
