#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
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

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

bool Descriptor::close() { return ::close(std::exchange(number_, -1)) == 0; }

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  PartialFile file(path);
  file.append(bytes);
  file.publish();
}

std::optional<FileIdentity> identify_file(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

FileVersion version_of(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return {
      {status.st_dev, status.st_ino}, status.st_size, status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

void check_unchanged(const std::filesystem::path& path, const FileVersion& version) {
  if (version_of(path) == version) return;
  throw UserError(path.string() + ": it changed while it was being read. Wait until it is saved, and try again.");
}

bool is_stream(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  return std::filesystem::is_fifo(status) || std::filesystem::is_character_file(status);
}

std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code failure;
  const std::filesystem::path whole =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
  return failure ? path : whole;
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
