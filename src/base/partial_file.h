#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/files.h"

namespace gan {

/// A file that is written under a hidden name beside its final one. It goes with this object unless it was published.
/// Failures are UserErrors that name the final path.
class PartialFile {
 public:
  explicit PartialFile(std::filesystem::path final_path);
  ~PartialFile();
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  /// For another program to write to.
  const std::filesystem::path& hidden_path() const { return hidden_; }

  void append(std::string_view bytes);
  /// Replaces the first bytes.
  void rewrite_start(std::string_view bytes);
  /// Gives it the final name, replacing any other file.
  void publish();

 private:
  int create();

  std::filesystem::path final_, hidden_;
  Descriptor file_;
  bool published_ = false;
};

/// Removes the partial files that killed processes have left in `folder`: those of a process on this machine that has
/// ended, and those of other machines that were last written a day ago.
void remove_abandoned_files(const std::filesystem::path& folder);

/// Makes a folder for output, and does that.
void prepare_folder(const std::filesystem::path& folder);

}  // namespace gan
