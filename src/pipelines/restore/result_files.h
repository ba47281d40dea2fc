// What a restoring job calls its files, and how it writes them.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "jobs/output_files.h"
#include "pipelines/restore/inputs.h"
#include "pipelines/restore/provenance.h"
#include "pipelines/restore/restored_image.h"

namespace gan::restore {

/// The job's output folder, or else the one that CodeFormer's scripts would choose.
std::filesystem::path output_folder(const Job& job);

/// The folders that hold nothing but results.
std::vector<std::filesystem::path> result_folders(const Job& job);

/// Gives an output the error or the faces of what was made for it.
void describe_result(const RestoredImage& made, jobs::Output& output);

/// Any thread may call `check_size` and `write`. `name` is always that of an Input.
class ResultFiles {
 public:
  /// None of `inputs` will be replaced. Throws a UserError if results would be taken for inputs by the next run, or for
  /// each other.
  ResultFiles(const Job& job, const std::vector<Input>& inputs);

  /// The finished picture or video of an input, checked by the rule for outputs. A job that only detects has neither,
  /// and the path is then the folder of its crops.
  jobs::Output output_for(const Input& input);

  /// The first call finds the weights, which will not be replaced either. A job with nothing to do never makes it.
  const JobProvenance& provenance();

  /// Makes the output folder, and clears it of what killed runs have left.
  void prepare_folders() const;

  /// Throws a UserError if the format cannot hold what will be made of `input`.
  void check_size(const std::filesystem::path& name, const media::Picture& input) const;

  /// Writes every picture that was made. The result comes last, so where it exists the others do.
  void write(const std::filesystem::path& name, const RestoredImage& made, const jobs::Provenance& provenance);

  jobs::OutputFiles& rule() { return rule_; }

 private:
  std::filesystem::path picture(const char* folder, const std::filesystem::path& name, const std::string& ending) const;
  std::filesystem::path result(const std::filesystem::path& name) const;

  const Job& job_;
  std::filesystem::path folder_;
  std::string suffix_;
  jobs::OutputFiles rule_;
  std::set<std::filesystem::path> subfolders_;  ///< of the inputs, which each folder of results mirrors
  std::optional<JobProvenance> provenance_;
  std::once_flag stale_crops_noted_;
};

}  // namespace gan::restore
