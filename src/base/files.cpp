#include "base/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace gan {
namespace {

std::string_view cure_for(int code) {
  switch (code) {
    case ENOSPC:
    case EDQUOT:
      return "Free some space, or choose a folder on another disk.";
    case EACCES:
    case EPERM:
    case EROFS:
      return "Check the permissions, or choose another place.";
    default:
      return "Check the path.";
  }
}

[[noreturn]] void fail(const std::filesystem::path& path, std::string_view action, int code) {
  throw UserError(
      concat(path.string(), ": cannot ", action, ": ", std::generic_category().message(code), ". ", cure_for(code)));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }
  /// A network file system may report a failed write only here.
  bool close() { return ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

struct Unmap {
  size_t size;
  void operator()(void* mapped) const { ::munmap(mapped, size); }
};

bool write_all(int descriptor, std::span<const std::string_view> parts) {
  for (std::string_view rest : parts) {
    while (!rest.empty()) {
      const ssize_t count = ::write(descriptor, rest.data(), rest.size());
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) rest.remove_prefix(count);
    }
  }
  return true;
}

}  // namespace

Bytes map_file(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) fail(path, "read it", errno);
  if (!S_ISREG(status.st_mode)) {
    throw UserError(concat(path.string(), ": this is a folder, a pipe or a device. Name a regular file."));
  }
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return {};
  void* data = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (data == MAP_FAILED) fail(path, "map it into memory", errno);
  return {{static_cast<const char*>(data), size}, std::shared_ptr<void>(data, Unmap{size})};
}

void release_pages(const Bytes& bytes) {
  if (std::get_deleter<Unmap>(bytes.owner) == nullptr || bytes.view.empty()) return;
  const size_t into_page = reinterpret_cast<uintptr_t>(bytes.view.data()) % ::sysconf(_SC_PAGESIZE);
  ::madvise(const_cast<char*>(bytes.view.data()) - into_page, into_page + bytes.view.size(), MADV_DONTNEED);
}

void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts) {
  // Machines that share a folder can share a process number too, so a name that is taken is passed over.
  static std::atomic<uint64_t> counter;
  std::filesystem::path partial;
  int number = -1;
  do {
    partial = path.parent_path() / concat(".gan-generate-", ::getpid(), "-", counter++, ".part");
    number = ::open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (number < 0 && errno == EEXIST);
  if (number < 0) fail(path, "write it", errno);

  Descriptor file(number);
  if (!write_all(file.get(), parts) || !file.close() || ::rename(partial.c_str(), path.c_str()) != 0) {
    const int code = errno;
    ::unlink(partial.c_str());
    fail(path, "write it", code);
  }
}

void write_file(const std::filesystem::path& path, std::string_view bytes) { write_file(path, std::span(&bytes, 1)); }

std::optional<FileIdentity> identify_file(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

void make_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail(path, "make this folder", error.value());
}

}  // namespace gan
