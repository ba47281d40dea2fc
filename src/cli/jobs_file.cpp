#include "cli/jobs_file.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/json_input.h"
#include "cli/picture_flags.h"
#include "cli/values.h"

namespace gan::cli {
namespace {

using generate::LatentSpace;

bool is_blank(const LineReader::Line& line) { return !line.too_long && trim(line.text).empty(); }

/// What /dev/stdin names may be a regular file too, but reading it twice could lose its lines.
bool can_be_read_twice(const std::filesystem::path& path) {
  std::error_code ignored;
  return path != "-" && !path.string().starts_with("/dev/") && std::filesystem::is_regular_file(path, ignored);
}

/// Removes the key if it holds numbers in place of a file's name.
std::optional<checkpoint::Array> take_numbers(nlohmann::json& object, const std::string& key) {
  if (!object.contains(key) || !is_array_of_numbers(object[key])) return std::nullopt;
  checkpoint::Array array = naming(key, [&] { return as_array(object[key]); });
  object.erase(key);
  return array;
}

}  // namespace

JobsFile::JobsFile(const std::filesystem::path& path, generate::Request defaults)
    : reader_(path), defaults_(std::move(defaults)), flags_("", "", "") {
  declare_request_flags(flags_, line_.request, generate::Seeds::Repeats::kDropped);
  declare_finishing_flags(flags_, line_.request.settings.finishing);
  flags_.option("--output", {"FILE", "a.png"}, "", [this](const auto& text) { line_.output = read_path(text); });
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
  generate::Request& request = line_.request;
  request.seeds.reset();
  request.latents.reset();

  nlohmann::json object = parse_json_object(text);
  const auto has = [&](const char* key) { return object.contains(key) && !object[key].is_null(); };
  if (has("z") && (has("projected_w") || has("projected-w")))
    throw UsageError("it has both z and projected_w. Leave one out.");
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
