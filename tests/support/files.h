// Where tests find their data, and a folder for what they write.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/temporary_folder.h"

namespace gan::test {

/// A path in the checkout, which the GAN_SOURCE_DIR variable can move.
std::filesystem::path source_path(const std::string& relative);

/// A path in the folder of outside references: GAN_SHARED_DIR, or `shared` beside the checkout.
std::filesystem::path shared_path(const std::string& relative);

std::string read_bytes(const std::filesystem::path& path);
void write_bytes(const std::filesystem::path& path, std::string_view bytes);

/// The names in a folder, hidden ones too, sorted.
std::vector<std::string> names_in(const std::filesystem::path& folder);

struct TempDir : TemporaryFolder {
  std::filesystem::path operator/(const std::string& name) const { return path() / name; }
};

/// Matches a callable that throws a UserError whose message holds every one of `parts`.
template <typename... Parts>
auto FailsWith(const Parts&... parts) {
  return testing::ThrowsMessage<UserError>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace gan::test

#define GAN_SKIP_WITHOUT_SHARED()                                    \
  if (!std::filesystem::exists(gan::test::shared_path("reference"))) \
  GTEST_SKIP() << "no reference data in " << gan::test::shared_path("")
