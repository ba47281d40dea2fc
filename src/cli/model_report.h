// What `info` and `convert` say of a model.
#pragma once

#include <string>

#include "cli/output.h"
#include "weights/model.h"

namespace gan::cli {

Json model_report_json(const weights::AnyModel& model);
std::string model_report_text(const weights::AnyModel& model);

/// The text as JSON, or null if it is empty.
Json or_null(const std::string& text);

}  // namespace gan::cli
