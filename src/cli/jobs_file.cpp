#include "cli/jobs_file.h"

#include "base/text.h"

namespace gan::cli {
namespace {

bool is_blank(const LineReader::Line& line) { return !line.too_long && trim(line.text).empty(); }

/// What /dev/stdin names may be a regular file too, but reading it twice could lose its lines.
bool can_be_read_twice(const std::filesystem::path& path) {
  std::error_code ignored;
  return path != "-" && !path.string().starts_with("/dev/") && std::filesystem::is_regular_file(path, ignored);
}

}  // namespace

JobsFile::JobsFile(const std::filesystem::path& path, generate::Request defaults)
    : reader_(path), parser_(std::move(defaults)) {
  if (!can_be_read_twice(path)) return;
  LineReader ahead(path);
  int64_t count = 0;
  for (; const auto line = next(ahead, /*wait=*/true); ++count) {
    for (std::filesystem::path& file : named_files(line->request)) inputs_.insert(std::move(file));
  }
  count_ = count;
}

generate::JobLines JobsFile::lines() {
  return {reader_.name(), count_, {inputs_.begin(), inputs_.end()}, [this](bool wait) { return next(reader_, wait); }};
}

std::optional<generate::JobLine> JobsFile::next(LineReader& reader, bool wait) {
  std::optional<LineReader::Line> line = reader.next(wait);
  while (line && is_blank(*line)) line = reader.next(wait);
  if (!line) return std::nullopt;
  if (line->too_long)
    return generate::JobLine{line->number, {}, {}, "it is longer than 1 MiB. Write one picture a line."};
  return parser_.parse(line->number, line->text);
}

}  // namespace gan::cli
