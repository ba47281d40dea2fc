#include "pipelines/generate/line_files.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace gan::generate {

LineFiles::LineFiles(const std::vector<std::filesystem::path>& inputs, bool stream) : stream_(stream) {
  for (const std::filesystem::path& input : inputs) inputs_.insert(resolved(input));
}

void LineFiles::claim(const std::filesystem::path& output, int64_t line) {
  const std::filesystem::path file = resolved(output);
  if (inputs_.contains(file)) {
    throw UserError(output.string() + ": a line reads this file, so none may write it. Choose another name.");
  }
  const std::scoped_lock lock(mutex_);
  const auto [writer, is_new] = writers_.emplace(file, line);
  if (!is_new && !failed_.contains(writer->second)) {
    throw UserError(
        concat(output.string(), ": line ", writer->second, " has this output already. Choose another name."));
  }
  writer->second = line;
}

void LineFiles::check_readable(const std::filesystem::path& input) {
  const std::string file = resolved(input);
  const std::scoped_lock lock(mutex_);
  if (const auto writer = writers_.find(file); writer != writers_.end() && writer->second > answered_) {
    throw UserError(concat(input.string(), ": line ", writer->second, " is writing this file. Wait for its answer."));
  }
}

void LineFiles::answer(int64_t line, bool failed) {
  if (!stream_) return;
  const std::scoped_lock lock(mutex_);
  answered_ = line;
  if (failed) failed_.insert(line);
}

}  // namespace gan::generate
