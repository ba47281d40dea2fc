#pragma once

#include "cli/common_flags.h"
#include "pipelines/check/check.h"

namespace gan::cli {

/// Prints what `info --check` has found, names each kernel that differs in the log, and returns the exit status.
int report_check(const check::Report& report, const Reporting& reporting);

}  // namespace gan::cli
