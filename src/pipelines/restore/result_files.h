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

/// Gives an output the faces and the warnings of what was made for it.
void describe_result(const RestoredImage& made, jobs::Output& output);

/// The one output of an input that has failed.
jobs::Output failure_of(const Input& input, std::string error);

/// One input of this shard, and its outputs as ResultFiles gave them.
struct InputResults {
  Input input;
  std::vector<jobs::Output> outputs;
  int64_t outputs_before = 0;  ///< in the whole job, which is how far the job is when this input begins

  bool is_pending() const { return outputs.front().is_pending(); }
};

/// Any thread may call `check_size` and `write`. `name` is always that of an Input.
class ResultFiles {
 public:
  /// None of `inputs` will be replaced. Throws a UserError if results would be taken for inputs by the next run, or for
  /// each other.
  ResultFiles(const Job& job, const std::vector<Input>& inputs);

  /// The finished pictures or videos of an input, checked by the rule for outputs: one for each fidelity, unless a
  /// video compares them. All are pending, or all are skipped, or there is one that has failed. A job that only detects
  /// has one, whose path is the folder of its crops.
  std::vector<jobs::Output> outputs_for(const Input& input);

  /// The first call finds the weights, which will not be replaced either. A job with nothing to do never makes it.
  const JobProvenance& provenance();

  /// Makes the output folder, and clears it of what killed runs have left.
  void prepare_folders() const;

  /// Throws a UserError if the format cannot hold what will be made of `input`.
  void check_size(const std::filesystem::path& name, const media::Picture& input) const;

  /// Writes the pictures of one fidelity, and with the first those that all share. The result comes last, so where it
  /// exists the others do. `provenance` is the input's.
  void write(const Input& input, const RestoredImage& made, const jobs::Provenance& provenance, size_t index);

  /// What the pictures of a video's frame are named after.
  Input frame_of(const Input& video, int64_t frame) const;

  /// Gives a file that was written the time of its input, if all metadata is to be kept.
  void keep_time(const std::filesystem::path& file, const Input& input) const;

  jobs::OutputFiles& rule() { return rule_; }

 private:
  std::filesystem::path picture(const char* folder, const std::filesystem::path& name, const std::string& ending) const;
  std::filesystem::path result(const std::filesystem::path& name, size_t index = 0) const;
  std::string ending(size_t index) const;
  jobs::Output decide(const Input& input, const std::vector<jobs::Output>& outputs);
  void note_stale_crops(const std::filesystem::path& name, const RestoredImage& made);

  const Job& job_;
  std::filesystem::path folder_;
  std::string suffix_;
  jobs::OutputFiles rule_;
  std::set<std::filesystem::path> subfolders_;  ///< of the inputs, which each folder of results mirrors
  std::optional<JobProvenance> provenance_;
  std::once_flag stale_crops_noted_;
};

}  // namespace gan::restore
