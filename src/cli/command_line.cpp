#include "cli/command_line.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "base/error.h"
#include "base/text.h"
#include "hub/url.h"

namespace gan::cli {
namespace {

template <typename Chosen>
Command parse(const std::vector<std::string>& arguments) {
  Chosen command;
  Flags flags(Chosen::kName, Chosen::kSummary, Chosen::kEpilogue);
  command.declare(flags);
  try {
    if (auto text = flags.parse(arguments)) return PrintCommand{*std::move(text)};
  } catch (const UsageError& error) {
    throw UsageError(concat(error.what(), " See `", Chosen::kName, " --help`."));
  }
  return command;
}

bool may_precede_command(std::string_view argument) {
  return argument == "--json" || argument == "--quiet" || argument == "--verbose";
}

/// Removes the word that names a command, if one comes next.
std::optional<std::string> take_word(std::vector<std::string>& arguments) {
  const auto word = std::ranges::find_if_not(arguments, may_precede_command);
  if (word == arguments.end() || word->starts_with('-')) return std::nullopt;
  std::string name = std::move(*word);
  arguments.erase(word);
  return name;
}

Command parse_models(std::vector<std::string> arguments) {
  const std::optional<std::string> word = take_word(arguments);
  if (!word) return parse<ModelsCommand>(arguments);
  if (word == "pull") return parse<PullCommand>(arguments);
  throw UsageError(concat("'", hub::without_secrets(*word),
                          "' is not a command of models. Write `gan-generate models` ",
                          "to list them, or `gan-generate models pull NAME` to download one."));
}

}  // namespace

int PrintCommand::run() const {
  std::cout << text;
  return EXIT_SUCCESS;
}

Command parse_command_line(std::vector<std::string> arguments) {
  const std::optional<std::string> name = take_word(arguments);
  if (!name) return parse<RenderCommand>(arguments);
  if (name == "video") return parse<VideoCommand>(arguments);
  if (name == "mix") return parse<MixCommand>(arguments);
  if (name == "restore") return parse<RestoreCommand>(arguments);
  if (name == "colorize") return parse<ColorizeCommand>(arguments);
  if (name == "inpaint") return parse<InpaintCommand>(arguments);
  if (name == "convert") return parse<ConvertCommand>(arguments);
  if (name == "info") return parse<InfoCommand>(arguments);
  if (name == "models") return parse_models(std::move(arguments));
  throw UsageError(
      concat("'", hub::without_secrets(*name),
             "' is not a command: there are video, mix, restore, colorize, inpaint, convert, info and models. ",
             "Rendering takes only flags, as in `gan-generate --network MODEL --seeds 0-3`."));
}

}  // namespace gan::cli
