#include "cli/failure.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace gan::cli {

int report_failure(const std::exception& error) {
  constexpr int kBadUsage = 2;
  const std::string_view message = error.what();
  if (host_memory_ran_out(error)) {
    log::error(concat("out of memory. ", kFreeMemory, "."));
    return EXIT_FAILURE;
  }
  // A c10::Error appends its stack trace to the message. The trace is for --verbose.
  const size_t trace = std::min(message.find("\nException raised from "), message.find("\nframe #0"));
  log::error(message.substr(0, trace));
  if (trace != std::string_view::npos) log::debug(message.substr(trace + 1));
  return dynamic_cast<const UsageError*>(&error) ? kBadUsage : EXIT_FAILURE;
}

}  // namespace gan::cli
