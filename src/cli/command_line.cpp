#include "cli/command_line.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "cli/convert.h"
#include "cli/directions.h"
#include "cli/explore.h"
#include "cli/faces.h"
#include "cli/info.h"
#include "cli/metrics.h"
#include "cli/mix.h"
#include "cli/models.h"
#include "cli/output.h"
#include "cli/project.h"
#include "cli/render.h"
#include "cli/video.h"
#include "hub/url.h"

namespace gan::cli {
namespace {

struct CommandRow {
  std::string_view words;              ///< that name it; none for rendering
  std::string_view operands, purpose;  ///< for the list in --help
  const char *summary, *epilogue;      ///< of its own --help
  std::unique_ptr<Command> (*make)();
};

template <typename Kind>
constexpr CommandRow row(std::string_view words, std::string_view operands, std::string_view purpose) {
  return {words,          operands,        purpose,
          Kind::kSummary, Kind::kEpilogue, []() -> std::unique_ptr<Command> { return std::make_unique<Kind>(); }};
}

constexpr std::array kCommands{
    row<RenderCommand>("", "", ""),
    row<ExploreCommand>("explore", "", "Explore a model live in the browser"),
    row<VideoCommand>("video", "", "Render a looping interpolation"),
    row<MixCommand>("mix", "", "Render a style-mixing grid"),
    row<ProjectCommand>("project", "", "Find a picture's latent"),
    row<DirectionsCommand>("directions", "", "Find a model's editing directions"),
    row<MetricsCommand>("metrics", "", "Measure a model: FID, KID, precision and recall, and more"),
    row<RestoreCommand>("restore", "", "Restore the faces in photos or a video with CodeFormer"),
    row<ColorizeCommand>("colorize", "", "Give colour to aligned faces"),
    row<InpaintCommand>("inpaint", "", "Fill holes in aligned faces"),
    row<UpscaleCommand>("upscale", "", "Enlarge pictures or a video with Real-ESRGAN"),
    row<ConvertCommand>("convert", " IN OUTDIR", "Write a checkpoint as model.json and model.safetensors"),
    row<InfoCommand>("info", " [MODEL]", "Describe a model, a result, or this build and its devices"),
    row<ModelsCommand>("models", "", "List the official models"),
    row<PullCommand>("models pull", " NAME", "Download official models"),
};

std::string full_name(const CommandRow& command) {
  return concat("gan-generate", command.words.empty() ? "" : " ", command.words);
}

std::string list_of_commands() {
  Table table;
  for (const CommandRow& command : kCommands) {
    if (!command.words.empty())
      table.push_back({concat("  ", full_name(command), command.operands), std::string(command.purpose)});
  }
  return concat("Other commands, each with its own --help:\n", format_table(table), "\n");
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

/// Removes the words that name the command from `arguments`.
const CommandRow& take_command(std::vector<std::string>& arguments) {
  std::optional<std::string> word = take_word(arguments);
  if (word == "help") {
    word = take_word(arguments);
    arguments.emplace_back("--help");
  }
  if (!word) return kCommands.front();
  const std::optional<std::string> second = word == "models" ? take_word(arguments) : std::nullopt;
  const std::string words = second ? concat(*word, " ", *second) : *word;
  std::vector<std::string> names;
  for (const CommandRow& command : std::span(kCommands).subspan(1)) {
    if (command.words == words) return command;
    names.emplace_back(command.words);
  }
  if (second) {
    throw UsageError(concat("'", hub::without_secrets(*second), "' is not a command of models.",
                            did_you_mean(*second, {"pull"}), " Write `gan-generate models` ",
                            "to list them, or `gan-generate models pull NAME` to download one."));
  }
  std::vector<std::string> with_help = names;
  with_help.emplace_back("help");
  throw UsageError(concat("'", hub::without_secrets(*word), "' is not a command.", did_you_mean(*word, with_help),
                          " There are ", join(names, ", "),
                          ". Rendering takes only flags, as in `gan-generate --network MODEL --seeds 0-3`."));
}

}  // namespace

int PrintCommand::run() const {
  std::cout << text;
  return EXIT_SUCCESS;
}

std::unique_ptr<Command> parse_command_line(std::vector<std::string> arguments) {
  const CommandRow& chosen = take_command(arguments);
  std::unique_ptr<Command> command = chosen.make();
  Flags flags(full_name(chosen), chosen.summary, (chosen.words.empty() ? list_of_commands() : "") + chosen.epilogue);
  command->declare(flags);
  try {
    std::optional<std::string> text = flags.parse(arguments);
    if (!text) return command;
    auto answer = std::make_unique<PrintCommand>();
    answer->text = *std::move(text);
    return answer;
  } catch (const UsageError& error) {
    throw UsageError(concat(error.what(), " See `", full_name(chosen), " --help`."));
  }
}

}  // namespace gan::cli
