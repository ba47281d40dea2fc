#include "cli/values.h"

#include <charconv>
#include <cmath>
#include <optional>

namespace gan::cli {
namespace {

template <typename Number>
std::optional<Number> read_whole_text(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

}  // namespace

double read_number(std::string_view text) {
  const std::optional<double> number = read_whole_text<double>(text);
  if (!number || !std::isfinite(*number)) throw UsageError(concat("'", text, "' is not a finite number."));
  return *number;
}

std::pair<double, double> read_pair(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() != 2) throw UsageError(concat("'", text, "' is not two numbers with a comma."));
  return {read_number(parts[0]), read_number(parts[1])};
}

double read_number(std::string_view text, double least, double most) {
  const double number = read_number(text);
  if (number >= least && number <= most) return number;
  throw UsageError(concat("'", text, "' is not between ", decimal(least), " and ", decimal(most), "."));
}

double read_frame_rate(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const double rate = parts.size() == 2 ? read_number(parts[0]) / read_number(parts[1]) : read_number(text);
  if (!(rate >= 0.01 && rate <= 1000)) throw UsageError(concat("'", text, "' is not between 0.01 and 1000."));
  return rate;
}

std::pair<int, int> read_sides(std::string_view text, std::string_view what, int longest) {
  const std::string lower = lowercase(std::string(text));
  const std::vector<std::string_view> sides = split(lower, lower.find(',') == std::string::npos ? 'x' : ',');
  if (sides.size() != 2) throw UsageError(concat("'", text, "' is not ", what, "."));
  return {read_integer(sides[0], 1, longest), read_integer(sides[1], 1, longest)};
}

int read_integer(std::string_view text, int least, int most) {
  const std::optional<int> number = read_whole_text<int>(text);
  if (!number || *number < least || *number > most) {
    throw UsageError(concat("'", text, "' is not a whole number from ", least, " to ", most, "."));
  }
  return *number;
}

uint32_t read_seed(std::string_view text) {
  uint32_t seed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error == std::errc() && end == text.end()) return seed;
  throw UsageError(concat("'", text, "' is not one seed from 0 to ", UINT32_MAX, "."));
}

bool read_is_mobile_detector(std::string_view text) {
  return read_choice<bool>(text, {{"retinaface_resnet50", false}, {"retinaface_mobile0.25", true}});
}

std::string read_path(std::string_view text) {
  if (text.empty()) throw UsageError("the value is empty. Give a path.");
  return std::string(text);
}

}  // namespace gan::cli
