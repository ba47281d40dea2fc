#include "base/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <iomanip>
#include <tuple>

namespace gan {
namespace {

/// The fewest letters that must be added, dropped, changed or swapped with a neighbour to turn `a` into `b`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (;;) {
    const size_t end = text.find(separator);
    parts.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string lowercase(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte_at = [&](size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0; };
    const bool is_c1 = byte_at(i) == 0xC2 && byte_at(i + 1) >= 0x80 && byte_at(i + 1) < 0xA0;
    const int code = is_c1 ? byte_at(++i) : byte_at(i);
    if (is_c1 || (code < 0x20 && code != '\n') || code == 0x7F) {
      shown += concat("\\u", std::hex, std::setfill('0'), std::setw(4), code);
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string did_you_mean(const std::string& word, const std::vector<std::string>& names) {
  constexpr size_t kLongestWord = 100, kShortestStart = 5;
  if (word.size() > kLongestWord) return "";
  const std::string typed = lowercase(word);
  const size_t letters = word.size() - std::min(word.find_first_not_of('-'), word.size());
  const size_t most_slips = std::clamp<size_t>(letters / 3, 1, 3);
  size_t fewest = most_slips + 2;
  std::string nearest;
  for (const std::string& name : names) {
    size_t slips = edit_distance(typed, lowercase(name));
    // A name that was only begun comes after those that were mistyped.
    if (slips > most_slips) slips = most_slips + (word.size() >= kShortestStart && name.starts_with(typed) ? 1 : 2);
    if (slips < fewest) std::tie(fewest, nearest) = std::pair(slips, name);
  }
  return nearest.empty() ? "" : concat(" Did you mean ", nearest, "?");
}

std::string decimal(double value) {
  std::array<char, 400> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed).ptr};
}

std::string counted(int64_t count, std::string_view noun) { return concat(count, " ", noun, count == 1 ? "" : "s"); }

std::string fixed(double value, int decimals) { return concat(std::fixed, std::setprecision(decimals), value); }

std::string padded(int64_t number, int digits) { return concat(std::setfill('0'), std::setw(digits), number); }

std::string megabytes(int64_t bytes) { return fixed(static_cast<double>(bytes) / 1e6, 1); }

}  // namespace gan
