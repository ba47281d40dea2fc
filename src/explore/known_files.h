#pragma once

#include <map>
#include <mutex>

#include "jobs/output_files.h"

namespace gan::explore {

/// The files that a request may name: those that the server has saved in --outdir, in this run or an earlier one, and
/// those that its command line gave it. A request's name is only ever a key in this table. Any thread may use it.
class KnownFiles {
 public:
  /// `model` is the model's part of a record.
  KnownFiles(const jobs::OutputOptions& options, jobs::Provenance model);

  /// Makes an input known by that name, and keeps it from being replaced.
  void add_input(const std::string& name, const std::filesystem::path& path);

  /// Throws a UserError for a name that is not known.
  std::filesystem::path path_of(const std::string& name) const;
  /// Whether the name is known, and its file is still there.
  bool has(const std::string& name) const;

  /// A name that follows from the record, so that only the same result can ever replace the file.
  static std::string name_for(const std::string& stem, jobs::Provenance record, std::string_view extension);
  /// A name that tells this model's file from those of other models in the same folder.
  std::string name_for_model(const std::string& stem, std::string_view extension) const;

  /// Writes a file by the rule for outputs. Failure is a Refusal.
  void save(const std::string& name, const jobs::Provenance& record, std::string_view bytes);
  /// Saves ws, in rows of `w_dim`, as --save-latents does, and gives the file's name.
  std::string save_latent(const std::string& stem, const jobs::Provenance& record, std::span<const float> ws,
                          int64_t w_dim);

  /// It is absolute, and may not exist yet.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  void scan_folder() const;

  std::filesystem::path folder_;
  jobs::Provenance model_;
  jobs::OutputFiles files_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::filesystem::path> paths_;
};

}  // namespace gan::explore
