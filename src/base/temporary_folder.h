#pragma once

#include <filesystem>

namespace gan {

/// A new, empty folder in TMPDIR or /tmp, which goes with this object. Failure to make it is a UserError.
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
