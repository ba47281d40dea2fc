#include "explore/commands.h"

#include <algorithm>
#include <cerrno>

#include "base/text.h"

namespace gan::explore {
namespace {

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_.,/:=+@").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

/// A command may be pasted in any folder. What names no file, such as an official model, stays as it is.
std::string from_anywhere(const std::string& name) {
  std::error_code ignored;
  return std::filesystem::exists(name, ignored) ? std::filesystem::absolute(name).lexically_normal().string() : name;
}

std::string flag_value(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number()) return decimal(value);
  std::vector<std::string> parts;
  for (const auto& [key, item] : value.items())
    parts.push_back((value.is_object() ? key + "=" : "") + flag_value(item));
  return join(parts, ",");
}

Json paths_of(const generate::LatentSource& source) {
  const auto* const paths = std::get_if<std::vector<std::filesystem::path>>(&source);
  if (paths == nullptr)
    throw UserError("a command cannot hold a latent's numbers. Save the latent, and name its file.");
  return paths->size() == 1 ? Json(paths->front()) : Json(*paths);
}

}  // namespace

Json line_of(const jobs::Provenance& record, const generate::Request& request) {
  static const Json defaults = {{"truncation", 1}, {"strength", 1}, {"index", 0}, {"noise_mode", "const"}};
  Json line = Json::object();
  for (const auto& [key, value] : record.items()) {
    const bool describes_a_file =
        key == "model" || key == "sha256" || key == "architecture" || key.ends_with("_digest");
    if (!describes_a_file && value != defaults.value(key, Json())) line[key] = value;
  }
  if (request.latents) line[request.gives_w() ? "projected_w" : "z"] = paths_of(request.latents->source);
  if (request.mix.w) line["mix_w"] = paths_of(*request.mix.w);
  if (request.direction) line["direction"] = paths_of(*request.direction);
  return line;
}

std::string command_of(const Job& job, std::string_view command, const Json& line) {
  const std::string program = program_invocation_name;
  std::vector<std::string> words{program.find('/') == std::string::npos ? program : from_anywhere(program)};
  const auto add = [&](std::string flag, const std::string& value) {
    std::ranges::replace(flag, '_', '-');
    words.insert(words.end(), {"--" + flag, value});
  };
  if (!command.empty()) words.emplace_back(command);
  if (!job.network.empty()) add("network", from_anywhere(job.network));

  const runtime::Options& options = job.runtime;
  if (options.device == runtime::DeviceKind::kCpu) add("device", "cpu");
  if (options.device_index != 0) add("device", concat("cuda:", options.device_index));
  if (options.precision != runtime::Precision::kAuto)
    add("precision", options.precision == runtime::Precision::kFp16 ? "fp16" : "fp32");
  if (options.reference_ops) add("ops", "reference");

  for (const auto& [key, value] : line.items()) {
    const bool repeats = value.is_array() && value.front().is_string();
    for (const Json& item : repeats ? value : Json::array({value})) add(key, flag_value(item));
  }
  std::ranges::transform(words, words.begin(), shell_word);
  return join(words, " ");
}

}  // namespace gan::explore
