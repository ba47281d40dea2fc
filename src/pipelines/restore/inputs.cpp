#include "pipelines/restore/inputs.h"

#include <system_error>

#include "media/file_kind.h"
#include "pipelines/restore/result_files.h"

namespace gan::restore {

bool is_video(const Job& job) {
  std::error_code ignored;
  return media::kind_by_name(job.input) == media::FileKind::kVideo &&
         !std::filesystem::is_directory(job.input, ignored);
}

std::vector<Input> list_inputs(const Job& job) {
  return jobs::list_pictures({job.input, job.recursive, result_folders(job), "-i", " Give it to -i on its own."});
}

}  // namespace gan::restore
