// What a restoring job calls its files, and how it writes them.
#pragma once

#include <filesystem>
#include <future>
#include <mutex>
#include <vector>

#include "jobs/output_files.h"
#include "pipelines/restore/inputs.h"
#include "pipelines/restore/restored_image.h"

namespace gan::restore {

/// The job's output folder, or else the one that CodeFormer's scripts would choose.
std::filesystem::path output_folder(const Job& job);

/// The folders that hold nothing but results.
std::vector<std::filesystem::path> result_folders(const Job& job);

/// Gives an output the error or the faces of what was made for it.
void describe_result(const RestoredImage& made, jobs::Output& output);

/// Any thread may use an object. `name` is always that of an Input.
class ResultFiles {
 public:
  /// Finds the job's weights, and hashes them on other threads. None of those or of `inputs` will be replaced. Throws a
  /// UserError if results would be taken for inputs by the next run, or for each other.
  ResultFiles(const Job& job, const std::vector<Input>& inputs);

  /// The finished picture or video of an input, checked by the rule for outputs. A job that only detects has neither,
  /// and the path is then the folder of its crops. The provenance is there only if --resume had to compare it.
  jobs::Output output_for(const Input& input);

  /// The record of what is made of an input. This reads the whole input.
  jobs::Provenance provenance_of(const Input& input) const;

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
  std::shared_future<jobs::Provenance> settings_;
  std::once_flag stale_crops_noted_;
};

}  // namespace gan::restore
