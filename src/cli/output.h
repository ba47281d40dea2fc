// Results, on standard output, with control characters escaped. Messages go through base/log.h.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

namespace gan::cli {

using Json = nlohmann::ordered_json;

/// Prints one line and flushes it. Bytes that are not UTF-8, which a path may hold, become U+FFFD.
void print_json(const Json& object);

using Table = std::vector<std::vector<std::string>>;

/// Lines up the columns: the first `text_columns` to the left, and the others, for numbers, to the right.
std::string format_table(const Table& rows, size_t text_columns = 2);

}  // namespace gan::cli
