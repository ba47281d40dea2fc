#pragma once

#include <array>
#include <csetjmp>
#include <string_view>

namespace gan::media {

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp)
/// A setjmp/longjmp exit from libjpeg and libpng, whose error handlers must neither return nor throw.
class ErrorTrap {
 public:
  /// Runs `steps`, and returns false if the trap was sprung. No destructor runs on that way out, so `steps` must not
  /// hold an object that has one while it calls the library.
  template <typename Steps>
  bool run(const Steps& steps) {
    if (setjmp(start_) != 0) return false;
    steps();
    return true;
  }

  [[noreturn]] void spring(std::string_view message) {
    length_ = message.copy(message_.data(), message_.size());
    std::longjmp(start_, 1);
  }

  std::string_view message() const { return {message_.data(), length_}; }

 private:
  std::jmp_buf start_{};
  std::array<char, 200> message_{};
  size_t length_ = 0;
};
// NOLINTEND(modernize-avoid-setjmp-longjmp)

}  // namespace gan::media
