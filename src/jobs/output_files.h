#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/files.h"
#include "jobs/output.h"

namespace gan::jobs {

/// The one rule for outputs:
/// - An input is never replaced.
/// - A file that another program made, or that was made from another photo or video, is first renamed to NAME.~N~,
///   unless it is empty or the user gave --overwrite.
/// - Any other file is replaced, or skipped by --resume if it is whole and has the record that this run would write.
///
/// Refusals are UserErrors. Any thread may use an object.
class OutputFiles {
 public:
  /// What --resume makes of a whole file that has no record, as the restorations of release 0.1.0 have none.
  enum class Unrecorded { kMadeAgain, kSkipped };

  explicit OutputFiles(const OutputOptions& options, Unrecorded unrecorded = Unrecorded::kMadeAgain);
  /// Logs how many files were kept as backups, and how many that had other settings were replaced.
  ~OutputFiles();
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;

  /// `role` is what a refusal calls the file.
  void protect(const std::filesystem::path& input, const char* role = "an input");
  void check_not_input(const std::filesystem::path& path) const;

  /// Decides before any work whether an output is to be made. It fails if it would replace an input, and is skipped if
  /// it is `resumable` and --resume finds it done.
  void decide(Output& output, bool resumable = true);

  /// Writes a file that holds that record. It takes its name once it is whole and the rule has been applied.
  void write(const std::filesystem::path& path, const Provenance& provenance, std::string_view bytes);

  /// Applies the rule to the file that lies at `path`, for a streamed file with that record that is about to be
  /// finished.
  void make_way(const std::filesystem::path& path, const Provenance& provenance);
  /// Does the same where the record that was `found` is not embedded in the file.
  void make_way(const std::filesystem::path& path, const Provenance& provenance,
                const std::optional<FoundProvenance>& found);

  /// Whether --resume finds a whole file with that record there.
  bool is_done(const std::filesystem::path& path, const Provenance& provenance);

  /// Renames the file that lies there, if any, although the rule would replace it. --overwrite turns this off too.
  void keep(const std::filesystem::path& path, const char* reason);

 private:
  bool resume_, overwrite_;
  Unrecorded unrecorded_;
  std::once_flag cut_short_noted_, unrecorded_noted_;

  mutable std::mutex mutex_;
  std::map<std::filesystem::path, const char*> roles_;        ///< of the inputs, by their resolved paths
  std::map<FileIdentity, std::filesystem::path> identities_;  ///< finds an input under a second mount or another case
  int64_t backups_ = 0, replaced_ = 0;
  std::filesystem::path first_replaced_;
};

}  // namespace gan::jobs
