// Flags' values from their text. A bad one is a UsageError that quotes it and says what would do.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace gan::cli {

/// Reads a finite number, such as "-.5" or "1e-3".
double read_number(std::string_view text);
double read_number(std::string_view text, double least, double most);

/// Reads two numbers, as "X,Y".
std::pair<double, double> read_pair(std::string_view text);

/// Reads a number of frames a second, which may be a fraction.
double read_frame_rate(std::string_view text);

/// Reads "4x3" or "4,3". `what` says in a complaint what the two are.
std::pair<int, int> read_sides(std::string_view text, std::string_view what, int longest);

int read_integer(std::string_view text, int least, int most);

/// The most samples that a job may be asked to study.
inline constexpr int kMostSamples = 10'000'000;

/// Reads one seed.
uint32_t read_seed(std::string_view text);

/// Reads the name of a face detector.
bool read_is_mobile_detector(std::string_view text);

/// Takes any text but the empty one, which is what a script's unset variable turns into.
std::string read_path(std::string_view text);

/// Returns `read()`, and puts `name` in front of what it complains of.
template <typename Read>
auto naming(std::string_view name, const Read& read) {
  try {
    return read();
  } catch (const UsageError& error) {
    throw UsageError(concat(name, ": ", error.what()));
  }
}

template <typename Value>
Value read_choice(std::string_view text, std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::vector<std::string_view> names;
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
    names.push_back(name);
  }
  throw UsageError(concat("'", text, "' is not one of ", join(names, ", "), "."));
}

}  // namespace gan::cli
