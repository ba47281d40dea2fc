#include "base/partial_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <chrono>
#include <csignal>
#include <fstream>
#include <random>

#include "base/mapped_file.h"
#include "base/system_calls.h"
#include "base/text.h"

namespace gan {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = ".gan-generate-";
constexpr std::string_view kExtension = ".part";

/// How the names start for all processes that can see each other's numbers: those of one boot and one container.
const std::string& own_prefix() {
  static const std::string prefix = [] {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    const std::optional<FileIdentity> container = identify_file("/proc/self/ns/pid");
    const size_t machine =
        container && !boot.empty() ? std::hash<std::string>()(concat(boot, container->second)) : std::random_device()();
    return concat(kPrefix, std::hex, machine, "-");
  }();
  return prefix;
}

bool is_abandoned(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (!name.starts_with(kPrefix) || !name.ends_with(kExtension)) return false;
  if (name.starts_with(own_prefix())) {
    int writer = 0;
    std::from_chars(name.data() + own_prefix().size(), name.data() + name.size(), writer);
    return writer > 0 && ::kill(writer, 0) != 0 && errno == ESRCH;
  }
  std::error_code error;
  const fs::file_time_type written = entry.last_write_time(error);
  return !error && fs::file_time_type::clock::now() - written > std::chrono::days(1);
}

}  // namespace

std::string partial_name() {
  static std::atomic<uint64_t> counter;
  return concat(own_prefix(), ::getpid(), "-", counter++, kExtension);
}

PartialFile::PartialFile(fs::path final_path) : final_(std::move(final_path)), file_(create()) {}

PartialFile::~PartialFile() {
  if (!published_) ::unlink(hidden_.c_str());
}

int PartialFile::create() {
  for (;;) {
    hidden_ = final_.parent_path() / partial_name();
    const int number = ::open(hidden_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (number >= 0) return number;
    if (errno != EEXIST) fail_on_file(final_, "write it", errno);
  }
}

void PartialFile::append(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) fail_on_file(final_, "write it", errno);
}

void PartialFile::rewrite_start(std::string_view bytes) {
  if (::lseek(file_.get(), 0, SEEK_SET) < 0 || !write_all(file_.get(), bytes) ||
      ::lseek(file_.get(), 0, SEEK_END) < 0) {
    fail_on_file(final_, "write it", errno);
  }
}

void PartialFile::rewrite_end(int64_t dropped, std::string_view bytes) {
  if (::lseek(file_.get(), -dropped, SEEK_END) < 0) fail_on_file(final_, "write it", errno);
  append(bytes);
}

void PartialFile::copy_to_stream() const {
  const Descriptor stream(::open(final_.c_str(), O_WRONLY | O_CLOEXEC));
  if (stream.get() < 0 || !write_all(stream.get(), map_file(hidden_).view)) fail_on_file(final_, "write it", errno);
}

void PartialFile::publish() {
  if (!file_.close()) fail_on_file(final_, "write it", errno);
  if (is_stream(final_)) {
    copy_to_stream();
    return;
  }
  if (::rename(hidden_.c_str(), final_.c_str()) != 0) fail_on_file(final_, "write it", errno);
  published_ = true;
}

void remove_abandoned_files(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    struct stat status{};
    if (!is_abandoned(*entry) || ::lstat(entry->path().c_str(), &status) != 0) continue;
    std::error_code ignored;
    if (!S_ISDIR(status.st_mode) || status.st_uid == ::geteuid()) fs::remove_all(entry->path(), ignored);
  }
}

void prepare_folder(const std::filesystem::path& folder) {
  make_folder(folder);
  remove_abandoned_files(folder);
}

}  // namespace gan
