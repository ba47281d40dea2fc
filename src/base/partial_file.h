#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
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

  /// The name under which another program may write the file.
  const std::filesystem::path& hidden_path() const { return hidden_; }

  void append(std::string_view bytes);
  /// Replaces the first bytes.
  void rewrite_start(std::string_view bytes);
  /// Appends `bytes` in place of the last `dropped` bytes, whoever wrote those.
  void rewrite_end(int64_t dropped, std::string_view bytes);
  /// Gives it the final name, replacing any other file. A named pipe or a device of that name gets a copy.
  void publish();

 private:
  int create();
  void copy_to_stream() const;

  std::filesystem::path final_, hidden_;
  Descriptor file_;
  bool published_ = false;
};

/// A new hidden name, by which a later run can tell that the process that chose it has ended.
std::string partial_name();

/// Removes the partial files and folders that killed processes have left in `folder`: those of a process on this
/// machine that has ended, and those of other machines that were last written a day ago.
void remove_abandoned_files(const std::filesystem::path& folder);

/// Makes a folder for output, and removes the abandoned files in it.
void prepare_folder(const std::filesystem::path& folder);

}  // namespace gan
