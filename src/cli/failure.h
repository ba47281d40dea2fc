#pragma once

#include <exception>

namespace gan::cli {

/// Logs what stopped a command, without a stack trace, and returns the exit status: 2 for bad usage, and otherwise 1.
int report_failure(const std::exception& error);

}  // namespace gan::cli
