// Where a job's results go.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "base/files.h"
#include "pipelines/restore/inputs.h"

namespace gan::pipelines::restore {

/// The job's, or else the one that CodeFormer's scripts would choose.
std::filesystem::path output_folder(const Job& job);

/// The folders that hold nothing but results.
std::vector<std::filesystem::path> result_folders(const Job& job);

/// Any thread may use it. `name` is that of an Input.
class Outputs {
 public:
  /// None of `inputs` will be replaced, by whatever path, nor any file beside a lone one. Throws a UserError if results
  /// would be taken for inputs by the next run, or for each other.
  Outputs(const Job& job, const std::vector<Input>& inputs);

  /// The finished picture. A job that only detects has none, and this is then the folder of its crops.
  std::filesystem::path result(const std::filesystem::path& name) const;
  std::filesystem::path video(const std::filesystem::path& name) const;

  /// Throws a UserError if `output` is a file that must not be replaced.
  void protect_inputs(const std::filesystem::path& output) const;

  /// Throws a UserError if the format cannot hold what will be made of `input`.
  void check_size(const std::filesystem::path& name, const media::Picture& input) const;

  /// Writes every picture of `outcome`. The result comes last, so where it exists the others do.
  void write(const std::filesystem::path& name, const Outcome& outcome) const;

 private:
  std::filesystem::path picture(const char* folder, const std::filesystem::path& name, const std::string& ending) const;

  const Job& job_;
  std::filesystem::path folder_;
  std::string suffix_;
  std::set<FileIdentity> inputs_;
  std::optional<FileIdentity> input_folder_;
};

}  // namespace gan::pipelines::restore
