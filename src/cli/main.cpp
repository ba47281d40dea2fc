#include <iostream>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/system.h"
#include "cli/command_line.h"
#include "cli/failure.h"

namespace {

int run(std::vector<std::string> arguments) {
  const int status = gan::cli::parse_command_line(std::move(arguments))->run();
  if (!std::cout.flush() && !gan::interrupted()) {
    throw gan::UserError("standard output: the results could not be written. Is it closed, or its disk full?");
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  gan::reserve_standard_streams();
  gan::survive_file_size_limit();
  int status = 0;
  try {
    status = run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    status = gan::cli::report_failure(error);
  }
  gan::end_if_interrupted();
  return status;
}
