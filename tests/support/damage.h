// Damaged copies of real files.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <random>
#include <string>

#include "base/error.h"
#include "base/system.h"

namespace gan::test {

/// GAN_DAMAGE_ROUNDS makes a longer run.
inline int damage_rounds(int usual) {
  return std::stoi(environment("GAN_DAMAGE_ROUNDS").value_or(std::to_string(usual)));
}

/// Changes up to three bytes. Formats keep their structure near their ends, so most changes go there.
inline std::string with_flipped_bytes(std::string bytes, std::mt19937& random) {
  for (size_t flips = 1 + random() % 3; flips > 0; --flips) {
    const size_t reach = std::min<size_t>(random() % 2 == 0 ? bytes.size() : 8192, bytes.size());
    const size_t distance = random() % reach;
    bytes[random() % 2 == 0 ? distance : bytes.size() - 1 - distance] ^= static_cast<char>(1 + random() % 255);
  }
  return bytes;
}

/// Any other exception fails the test.
inline bool is_refused(const std::function<void()>& open, const std::string& origin) {
  try {
    open();
    return false;
  } catch (const UserError& error) {
    EXPECT_THAT(error.what(), testing::StartsWith(origin));
    return true;
  }
}

}  // namespace gan::test
