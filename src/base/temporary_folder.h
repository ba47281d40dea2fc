#pragma once

#include <filesystem>

namespace gan {

/// A new, empty folder in TMPDIR or /tmp, which is removed with this object, or by the next one if this process is
/// killed. Failure to make it is a UserError.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace gan
