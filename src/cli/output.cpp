#include "cli/output.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

#include "base/text.h"

namespace gan::cli {

void print_json(const Json& object) {
  std::cout << printable(object.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace)) + '\n'
            << std::flush;
}

std::string format_table(const Table& rows, size_t text_columns) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (i < text_columns ? row[i] + padding : padding + row[i]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return printable(text);
}

}  // namespace gan::cli
