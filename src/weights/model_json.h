// model.json, as docs/model-format.md describes it.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "weights/model.h"

namespace gan::weights {

inline constexpr int kFormatVersion = 1;

/// `format_version`, `family`, `source` and `architecture`: all of a model but its tensors.
nlohmann::ordered_json model_json(const Model& model);

/// A model with a checked architecture and no tensors yet. Messages call the text `origin`.
Model parse_model_json(std::string_view text, const std::string& origin);

}  // namespace gan::weights
