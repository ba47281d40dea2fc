#pragma once

namespace gan::test {

/// Whether this build has ASan or TSan, either of which takes much memory of its own.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

}  // namespace gan::test
