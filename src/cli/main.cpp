#include <iostream>

#include "base/error.h"
#include "cli/command_line.h"
#include "cli/failure.h"

int main(int argc, char** argv) {
  try {
    const gan::cli::Command command = gan::cli::parse_command_line({argv + 1, argv + argc});
    const int status = std::visit([](const auto& chosen) { return chosen.run(); }, command);
    if (!std::cout.flush())
      throw gan::UserError("standard output: the results could not be written. Is its disk full?");
    return status;
  } catch (const std::exception& error) {
    return gan::cli::report_failure(error);
  }
}
