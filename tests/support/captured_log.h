#pragma once

#include <gtest/gtest.h>

#include <string>

namespace gan::test {

/// What `action` writes to standard error.
template <typename Action>
std::string captured_log(const Action& action) {
  testing::internal::CaptureStderr();
  try {
    action();
  } catch (...) {
    testing::internal::GetCapturedStderr();
    throw;
  }
  return testing::internal::GetCapturedStderr();
}

}  // namespace gan::test
