// The JSON that users write, in config and jobs files. Failures are UsageErrors.
#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "checkpoint/array.h"

namespace gan::cli {

/// Parses one line of a jobs file.
nlohmann::json parse_json_object(std::string_view line);

/// Reads a whole file, which may have comments. A failure names it, and the line.
nlohmann::json read_json_object(const std::filesystem::path& path);

/// A value as it would be typed after a flag: [0, 1] is "0,1". Only a `toggle` takes true or false.
std::string as_flag_value(const nlohmann::json& value, bool toggle);

/// The values for a flag that may be repeated: a list's items, an object's as KEY=VALUE, or one value.
std::vector<std::string> as_flag_values(const nlohmann::json& value);

/// Whether the value is a list, and starts with a number or another list.
bool is_array_of_numbers(const nlohmann::json& value);
checkpoint::Array as_array(const nlohmann::json& value);

}  // namespace gan::cli
