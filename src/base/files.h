// The system calls on files. Failures are UserErrors that name the path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

namespace gan {

/// The file appears under `path`, replacing any other, only when it is whole.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A file's device and inode, which are the same for every path and link to it.
using FileIdentity = std::pair<uint64_t, uint64_t>;

/// Returns nullopt if there is no such file.
std::optional<FileIdentity> identify_file(const std::filesystem::path& path);

/// What changes when a file is saved over, or a folder gains or loses a file.
struct FileVersion {
  FileIdentity identity{};
  int64_t size = -1, modified_ns = 0;

  bool operator==(const FileVersion&) const = default;
};

/// A file that is missing has the default version.
FileVersion version_of(const std::filesystem::path& path);

/// Throws a UserError if the file no longer has that version.
void check_unchanged(const std::filesystem::path& path, const FileVersion& version);

/// Whether the path leads to a named pipe or a device, which is written to and never replaced.
bool is_stream(const std::filesystem::path& path);

/// The one spelling of a path, without links or dots.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Makes a folder and its parents, unless they exist.
void make_folder(const std::filesystem::path& path);

/// Owns a file descriptor, unless the number is negative.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }
  /// Returns whether it succeeded: a network file system may report a failed write only here.
  bool close();

 private:
  int number_;
};

/// A file that is written at its end, and made if need be. What was appended survives the process being killed.
class GrowingFile {
 public:
  explicit GrowingFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  int64_t size() const { return size_; }
  void append(std::string_view bytes);
  void clear();

 private:
  std::filesystem::path path_;
  Descriptor file_;
  int64_t size_ = 0;
};

/// Keeps out every other holder of `path`, in any process, until this object or its process ends. The file is made if
/// need be, and must never be removed.
class FileLock {
 public:
  FileLock(const std::filesystem::path& path, const std::function<void()>& before_waiting);

 private:
  Descriptor file_;
};

}  // namespace gan
