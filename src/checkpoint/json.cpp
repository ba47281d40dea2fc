#include "checkpoint/json.h"

#include <algorithm>

#include "checkpoint/content_error.h"
#include "checkpoint/limits.h"

namespace gan::checkpoint {
namespace {

void check_nesting(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\') ++i;
    if (letter == '"') in_string = !in_string;
    if (in_string) continue;
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (depth > kMaxNesting) throw beyond_limit("its JSON nests more than ", kMaxNesting, " deep");
  }
}

}  // namespace

nlohmann::json parse_json(std::string_view text) {
  if (text.size() > kMaxJsonBytes) throw beyond_limit("it has more than ", kMaxJsonBytes >> 20, " MiB of JSON");
  check_nesting(text);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    const auto line = std::ranges::count(text.substr(0, error.byte - 1), '\n') + 1;
    throw damaged("its JSON is malformed at line ", line, " (byte ", error.byte, ")");
  } catch (const nlohmann::json::out_of_range&) {
    throw damaged("its JSON has a number that is too large");
  }
}

}  // namespace gan::checkpoint
