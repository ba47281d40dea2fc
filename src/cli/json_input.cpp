#include "cli/json_input.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "cli/values.h"

namespace gan::cli {
namespace {

using nlohmann::json;

constexpr std::string_view kExample = R"({"seed": 7, "truncation": 0.7})";

/// `place` words the line and the column of a fault.
json parse_object(std::string_view text, const std::function<std::string(int64_t line, size_t column)>& place) {
  json value;
  try {
    value = json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte - 1);
    const bool encoding = std::string_view(error.what()).find("UTF-8") != std::string_view::npos;
    throw UsageError(concat(place(std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n')),
                            encoding ? " is not UTF-8. Save the file in that encoding."
                                     : concat(" is not valid JSON. Write it like ", kExample,
                                              ", with double quotes, / in paths and no last comma.")));
  } catch (const json::out_of_range&) {
    throw UsageError("a number is too large.");
  }
  if (!value.is_object()) throw UsageError(concat("this is no JSON object. Write one like ", kExample, "."));
  return value;
}

std::string as_text(const json& value) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    if (text.find('\0') != std::string::npos) throw UsageError("the text holds a NUL. Take it out.");
    return text;
  }
  if (!value.is_number()) throw UsageError(concat("this takes text or numbers, and no ", value.type_name(), "."));
  // Spreadsheets and data frames write a whole number as 7.0.
  const double number = value.get<double>();
  const bool whole = value.is_number_float() && number == std::trunc(number) && std::abs(number) < 0x1p53;
  return whole ? concat(static_cast<int64_t>(number)) : value.dump();
}

void flatten(const json& value, std::span<const int64_t> shape, std::vector<float>& numbers) {
  if (shape.empty() ? !value.is_number() : !value.is_array() || std::ssize(value) != shape.front()) {
    throw UsageError("this is not a list of numbers, or of such lists of one length.");
  }
  if (shape.empty()) {
    numbers.push_back(value.get<float>());
    return;
  }
  for (const json& item : value) flatten(item, shape.subspan(1), numbers);
}

}  // namespace

json parse_json_object(std::string_view line) {
  if (trim(line).starts_with('[')) {
    throw UsageError("this starts a list. Write one object a line, as `jq -c '.[]'` does.");
  }
  return parse_object(line, [](int64_t, size_t column) { return concat("column ", column); });
}

json read_json_object(const std::filesystem::path& path) {
  constexpr size_t kMostBytes = 16 << 20;
  std::string text;
  bool too_long = false;
  try {
    LineReader reader(path);
    for (auto line = reader.next(); line && !too_long; line = reader.next()) {
      text += (line->number > 1 ? "\n" : "") + line->text;
      too_long = line->too_long || text.size() > kMostBytes;
    }
  } catch (const UserError& error) {
    throw UsageError(error.what());
  }
  return naming(path.string(), [&] {
    if (too_long) throw UsageError("this is too large for a file of settings. Check the path.");
    return parse_object(text, [](int64_t line, size_t column) { return concat("line ", line, ", column ", column); });
  });
}

std::string as_flag_value(const json& value, bool toggle) {
  if (toggle && value.is_boolean()) return value.dump();
  return value.is_object() ? as_text(value) : join(as_flag_values(value), ",");
}

std::vector<std::string> as_flag_values(const json& value) {
  if (!value.is_structured()) return {as_text(value)};
  if (value.empty()) throw UsageError("the list is empty. Give a value, or leave the key out.");
  std::vector<std::string> texts;
  for (const auto& [key, item] : value.items()) texts.push_back((value.is_object() ? key + "=" : "") + as_text(item));
  return texts;
}

bool is_array_of_numbers(const json& value) {
  return value.is_array() && !value.empty() && (value.front().is_number() || value.front().is_array());
}

checkpoint::Array as_array(const json& value) {
  constexpr size_t kMostAxes = 4;
  std::vector<int64_t> shape;
  for (const json* item = &value; item->is_array() && !item->empty() && shape.size() < kMostAxes;
       item = &item->front()) {
    shape.push_back(std::ssize(*item));
  }
  std::vector<float> numbers;
  flatten(value, shape, numbers);
  return checkpoint::make_array(shape, std::move(numbers));
}

}  // namespace gan::cli
