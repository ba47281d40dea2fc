#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.h"

namespace gan::cli {

/// The answer to --help or --version.
struct PrintCommand : Command {
  std::string text;

  void declare(Flags& /*flags*/) override {}
  int run() const override;
};

/// `arguments` are without the program's name. Reads no file but those of --config. Throws a UsageError.
std::unique_ptr<Command> parse_command_line(std::vector<std::string> arguments);

}  // namespace gan::cli
