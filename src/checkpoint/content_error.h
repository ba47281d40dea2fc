// Errors about what a file holds, from code that does not know what the file is called.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace gan::checkpoint {

/// An error whose message is a cause and its cure. `naming_file` puts the file's name in front.
class ContentError : public UserError {
 public:
  template <typename... Parts>
  explicit ContentError(const Parts&... parts) : UserError(concat(parts...)) {}
};

template <typename... Parts>
ContentError damaged(const Parts&... cause) {
  return ContentError("the file is damaged: ", cause..., ". Download or copy it again.");
}

template <typename... Parts>
ContentError cut_short(const Parts&... cause) {
  return ContentError("the file is cut short: ", cause..., ". Download or copy it again, and check its size.");
}

inline constexpr std::string_view kSaveTheGeneratorAlone =
    "If it is a real checkpoint, save the generator's state dict alone and use that.";

template <typename... Parts>
ContentError beyond_limit_with_cure(std::string_view cure, const Parts&... cause) {
  return ContentError("the file is beyond a limit: ", cause..., ". ", cure);
}

template <typename... Parts>
ContentError beyond_limit(const Parts&... cause) {
  return beyond_limit_with_cure(kSaveTheGeneratorAlone, cause...);
}

/// Returns `work()`. A ContentError comes out as a UserError that starts with `origin`.
template <typename Work>
auto naming_file(std::string_view origin, const Work& work) {
  try {
    return work();
  } catch (const ContentError& error) {
    throw UserError(concat(origin, ": ", error.what()));
  }
}

/// Text from a file, made fit for a terminal: in quotes, short, and printable ASCII.
std::string excerpt(std::string_view text);

/// Formats a shape or another list of numbers for a message, such as "[512, 3]".
std::string list_text(std::span<const int64_t> numbers);

}  // namespace gan::checkpoint
