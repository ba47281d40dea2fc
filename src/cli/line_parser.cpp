#include "cli/line_parser.h"

#include "base/error.h"
#include "cli/json_input.h"
#include "cli/picture_flags.h"
#include "cli/values.h"

namespace gan::cli {
namespace {

using generate::LatentSpace;

/// Removes the key if it holds numbers in place of a file's name.
std::optional<checkpoint::Array> take_numbers(nlohmann::json& object, const std::string& key) {
  if (!object.contains(key) || !is_array_of_numbers(object[key])) return std::nullopt;
  checkpoint::Array array = naming(key, [&] { return as_array(object[key]); });
  object.erase(key);
  return array;
}

}  // namespace

LineParser::LineParser(generate::Request defaults) : defaults_(std::move(defaults)), flags_("", "", "") {
  declare_request_flags(flags_, line_.request, generate::Seeds::Repeats::kDropped);
  declare_finishing_flags(flags_, line_.request.settings.finishing);
  flags_.option("--output", {"FILE", "a.png"}, "", [this](const auto& text) { line_.output = read_path(text); });
}

generate::JobLine LineParser::parse(int64_t number, std::string_view text) {
  line_ = {number, defaults_};
  try {
    read(text);
  } catch (const UsageError& error) {
    line_.error = error.what();
  }
  return line_;
}

void LineParser::read(std::string_view text) {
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
