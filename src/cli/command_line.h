#pragma once

#include <string>
#include <variant>
#include <vector>

#include "cli/convert.h"
#include "cli/faces.h"
#include "cli/info.h"
#include "cli/mix.h"
#include "cli/models.h"
#include "cli/render.h"
#include "cli/video.h"

namespace gan::cli {

/// The answer to --help or --version.
struct PrintCommand {
  std::string text;

  int run() const;
};

/// A command holds its settings. `declare` binds them to flags, and `run` does the work and returns the exit status.
using Command = std::variant<RenderCommand, VideoCommand, MixCommand, RestoreCommand, ColorizeCommand, InpaintCommand,
                             ConvertCommand, InfoCommand, ModelsCommand, PullCommand, PrintCommand>;

/// `arguments` are without the program's name. Reads no file but those of --config. Throws a UsageError.
Command parse_command_line(std::vector<std::string> arguments);

}  // namespace gan::cli
