#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <exception>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/system_calls.h"
#include "base/text.h"

namespace gan {
namespace {

struct Unmap {
  size_t size;
  void operator()(void* mapped) const { ::munmap(mapped, size); }
};

/// A mapping that this thread is reading.
struct Reading {
  std::string_view bytes;
  Reading* outer;
  std::atomic<bool> faulted = false;
};

thread_local Reading* current_reading = nullptr;
struct sigaction earlier_bus_action{};

/// Touching a page that a file has lost raises SIGBUS. The reader then gets zeros, and its result is thrown away.
void on_bus_error(int /*number*/, siginfo_t* fault, void* /*context*/) {
  const auto* const address = static_cast<const char*>(fault->si_addr);
  for (Reading* reading = current_reading; reading != nullptr; reading = reading->outer) {
    const std::string_view bytes = reading->bytes;
    if (address < bytes.data() || address >= bytes.data() + bytes.size()) continue;
    reading->faulted = true;
    constexpr int kZeros = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
    if (::mmap(const_cast<char*>(bytes.data()), bytes.size(), PROT_READ, kZeros, -1, 0) != MAP_FAILED) return;
  }
  ::sigaction(SIGBUS, &earlier_bus_action, nullptr);
  std::raise(SIGBUS);
}

int catch_bus_errors() {
  struct sigaction action{};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  return ::sigaction(SIGBUS, &action, &earlier_bus_action);
}

}  // namespace

Bytes map_file(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) fail_on_file(path, "read it", errno);
  if (!S_ISREG(status.st_mode)) {
    throw UserError(concat(path.string(), ": this is a folder, a pipe or a device. Name a regular file."));
  }
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return {};
  void* data = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (data == MAP_FAILED) fail_on_file(path, "map it into memory", errno);
  return {{static_cast<const char*>(data), size}, std::shared_ptr<void>(data, Unmap{size})};
}

void release_pages(const Bytes& bytes) {
  if (std::get_deleter<Unmap>(bytes.owner) == nullptr || bytes.view.empty()) return;
  const size_t into_page = reinterpret_cast<uintptr_t>(bytes.view.data()) % ::sysconf(_SC_PAGESIZE);
  ::madvise(const_cast<char*>(bytes.view.data()) - into_page, into_page + bytes.view.size(), MADV_DONTNEED);
}

void visit_mapped(const std::filesystem::path& path, const std::function<void(const Bytes&)>& read) {
  [[maybe_unused]] static const int once = catch_bus_errors();
  const FileVersion version = version_of(path);
  const Bytes bytes = map_file(path);
  Reading reading{bytes.view, current_reading};
  current_reading = &reading;
  std::exception_ptr failure;
  try {
    read(bytes);
  } catch (...) {
    failure = std::current_exception();
  }
  current_reading = reading.outer;
  check_unchanged(path, version);
  if (reading.faulted) fail_on_file(path, "read it", EIO);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gan
