// model.json, as docs/model-format.md describes it.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "weights/model.h"

namespace gan::weights {

inline constexpr int kFormatVersion = 1;
inline constexpr std::string_view kConvertAgain = "Convert the checkpoint again with `gan-generate convert`.";

/// The contents of model.json: `format_version`, `family`, `source` and `architecture`, but no tensors.
nlohmann::ordered_json model_json(const AnyModel& model);

/// Parses model.json into a model with a checked architecture and no tensors yet. Every key must be there, and no
/// other. A failure is a UserError that starts with `origin`.
AnyModel parse_model_json(std::string_view text, const std::string& origin);

}  // namespace gan::weights
