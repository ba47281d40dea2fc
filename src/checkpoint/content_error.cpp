#include "checkpoint/content_error.h"

namespace gan::checkpoint {

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 80;
  std::string shown = "'";
  for (const char letter : text.substr(0, kLongest)) shown += letter >= ' ' && letter <= '~' ? letter : '?';
  return shown + (text.size() > kLongest ? "...'" : "'");
}

std::string list_text(std::span<const int64_t> numbers) { return concat("[", join(numbers, ", "), "]"); }

}  // namespace gan::checkpoint
