#include "cli/jobs_file.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/json_input.h"
#include "cli/picture_flags.h"
#include "cli/values.h"

namespace gan::cli {
namespace {

using pipelines::LatentSpace;

bool is_blank(const LineReader::Line& line) { return !line.too_long && trim(line.text).empty(); }

std::optional<int64_t> count_jobs(const std::filesystem::path& path) {
  std::error_code ignored;
  // /dev/stdin may be a regular file too, but on some systems reading it twice would lose its lines.
  if (path == "-" || path.string().starts_with("/dev/") || !std::filesystem::is_regular_file(path, ignored)) {
    return std::nullopt;
  }
  int64_t count = 0;
  for (LineReader reader(path); const auto line = reader.next();) count += is_blank(*line) ? 0 : 1;
  return count;
}

/// Removes the key if it holds numbers in place of a file's name.
std::optional<containers::Array> take_numbers(nlohmann::json& object, const std::string& key) {
  if (!object.contains(key) || !is_array_of_numbers(object[key])) return std::nullopt;
  try {
    containers::Array array = as_array(object[key]);
    object.erase(key);
    return array;
  } catch (const UsageError& error) {
    throw UsageError(concat(key, ": ", error.what()));
  }
}

}  // namespace

JobsFile::JobsFile(const std::filesystem::path& path, pipelines::Request defaults)
    : reader_(path), count_(count_jobs(path)), defaults_(std::move(defaults)), flags_("", "", "") {
  declare_request_flags(flags_, line_.request, pipelines::Seeds::Repeats::kDropped);
  flags_.option("--output", "", "", [this](const auto& text) { line_.output = read_path(text); });
}

pipelines::JobLines JobsFile::lines() {
  return {reader_.name(), count_, [this](bool wait) { return next(wait); }};
}

std::optional<pipelines::JobLine> JobsFile::next(bool wait) {
  std::optional<LineReader::Line> line = reader_.next(wait);
  while (line && is_blank(*line)) line = reader_.next(wait);
  if (!line) return std::nullopt;
  line_ = {line->number, defaults_};
  try {
    if (line->too_long) throw UsageError("it is longer than 1 MiB. Write one picture a line.");
    read(line->text);
  } catch (const UsageError& error) {
    line_.error = error.what();
  }
  return line_;
}

void JobsFile::read(std::string_view text) {
  pipelines::Request& request = line_.request;
  request.seeds.reset();
  request.latents.reset();

  nlohmann::json object = parse_json_object(text);
  if (auto z = take_numbers(object, "z")) request.latents = {LatentSpace::kZ, *std::move(z)};
  for (const char* key : {"projected_w", "projected-w"}) {
    if (auto w = take_numbers(object, key)) request.latents = {LatentSpace::kW, *std::move(w)};
  }
  if (auto direction = take_numbers(object, "direction")) request.direction = *std::move(direction);
  flags_.read_keys(object);

  // A seed of the line's own wins over the command line's latents.
  if (!request.seeds && !request.latents) request.latents = defaults_.latents;
  if (!request.seeds) request.seeds = defaults_.seeds;
}

}  // namespace gan::cli
