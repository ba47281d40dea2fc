#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/partial_file.h"
#include "base/system_calls.h"
#include "base/text.h"

namespace gan {
namespace {

struct Unmap {
  size_t size;
  void operator()(void* mapped) const { ::munmap(mapped, size); }
};

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

bool Descriptor::close() { return ::close(std::exchange(number_, -1)) == 0; }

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

void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts) {
  PartialFile file(path);
  for (const std::string_view part : parts) file.append(part);
  file.publish();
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
  if (error) fail_on_file(path, "make this folder", error.value());
}

GrowingFile::GrowingFile(std::filesystem::path path)
    : path_(std::move(path)), file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  struct stat status{};
  if (file_.get() < 0 || ::fstat(file_.get(), &status) != 0) fail_on_file(path_, "write it", errno);
  size_ = status.st_size;
}

void GrowingFile::append(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) fail_on_file(path_, "write it", errno);
  size_ += std::ssize(bytes);
}

void GrowingFile::clear() {
  if (::ftruncate(file_.get(), 0) != 0) fail_on_file(path_, "write it", errno);
  size_ = 0;
}

FileLock::FileLock(const std::filesystem::path& path, const std::function<void()>& before_waiting)
    : file_(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (file_.get() < 0) fail_on_file(path, "write it", errno);
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK) before_waiting();
  if (despite_signals([&] { return ::flock(file_.get(), LOCK_EX); }) != 0) fail_on_file(path, "lock it", errno);
}

}  // namespace gan
