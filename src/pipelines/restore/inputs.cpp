#include "pipelines/restore/inputs.h"

#include <algorithm>
#include <set>
#include <system_error>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "media/file_kind.h"
#include "pipelines/restore/result_files.h"

namespace gan::restore {
namespace {

namespace fs = std::filesystem;

/// A video's result has no sub-folder of its own, so an earlier run may have left one among the inputs.
bool is_earlier_result(const fs::path& video, const Job& job) {
  const fs::path within = resolved(video).lexically_relative(resolved(output_folder(job)));
  if (within.empty() || *within.begin() == "..") return false;
  const std::optional<jobs::FoundProvenance> found = jobs::read_provenance(video);
  if (!found || !found->provenance.contains(jobs::kInputDigest)) return false;
  log::info(video.string() + ": left out, since it is a result in the output folder.");
  return true;
}

std::vector<Input> inputs_at(const fs::path& path, const Job& job) {
  return jobs::list_pictures({path, job.recursive, result_folders(job), "-i",
                              [&](const fs::path& video) { return !is_earlier_result(video, job); }});
}

}  // namespace

bool is_video(const fs::path& file) {
  std::error_code ignored;
  return media::kind_by_name(file) == media::FileKind::kVideo && !fs::is_directory(file, ignored);
}

bool is_one_video(const Job& job) { return job.more_inputs.empty() && is_video(job.input); }

std::vector<Input> list_inputs(const Job& job) {
  if (job.more_inputs.empty()) return inputs_at(job.input, job);
  std::vector<Input> inputs;
  for (const fs::path& path : job.paths()) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      inputs.push_back({path, path.stem()});  // If it is missing it fails in its turn, and the others go on.
      continue;
    }
    try {
      std::ranges::move(inputs_at(path, job), std::back_inserter(inputs));
    } catch (const UserError& error) {
      inputs.push_back({path, path.stem(), error.what()});
    }
  }
  std::set<fs::path> listed;
  std::erase_if(inputs, [&](const Input& input) {
    return !listed.insert(resolved(fs::absolute(input.file).parent_path()) / input.file.filename()).second;
  });
  jobs::keep_names_apart(inputs);
  return inputs;
}

}  // namespace gan::restore
