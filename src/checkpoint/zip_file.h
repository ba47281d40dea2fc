#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/files.h"

struct zip;

namespace gan::checkpoint {

/// A zip of any size on disk, such as a data set, whose members are streamed. Any thread may read from it.
/// Failures are ContentErrors.
class ZipFile {
 public:
  struct Member {
    std::string name;
    uint64_t index, size;
    uint32_t crc;
  };

  /// Fills a buffer with a member's next bytes. It checks the member's checksum when it reaches the end.
  using Reader = std::function<void(void* buffer, size_t bytes)>;

  explicit ZipFile(std::filesystem::path path);

  const std::vector<Member>& members() const { return members_; }

  /// Has `use` read as much of a member as it likes.
  void stream(const Member& member, const std::function<void(const Reader&)>& use);

  /// The bytes of a member, which may have up to 1 GiB.
  std::string read(const Member& member);

 private:
  /// libzip's archives serve one thread at a time, and each holds a copy of the directory.
  using Handle = std::unique_ptr<zip, void (*)(zip*)>;

  Handle open() const;
  Handle borrow();
  void give_back(Handle handle);

  std::filesystem::path path_;
  FileVersion version_;
  std::vector<Member> members_;
  std::mutex mutex_;
  std::condition_variable has_idle_;
  std::vector<Handle> idle_;
  int handles_ = 1;
};

}  // namespace gan::checkpoint
