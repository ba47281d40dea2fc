#pragma once

#include <nlohmann/json.hpp>

#include <string_view>

namespace gan::checkpoint {

/// Parses untrusted JSON. Throws a ContentError if it is malformed, too long or nested too deeply.
nlohmann::json parse_json(std::string_view text);

}  // namespace gan::checkpoint
