#include "pipelines/network.h"

#include "tests/support/captured_log.h"
#include "tests/support/files.h"

namespace gan::pipelines {
namespace {

using test::FailsWith;

TEST(OpenNetwork, NoNameIsTheDemoAndTheLogSaysSo) {
  weights::Model demo;
  EXPECT_THAT(test::captured_log([&] { demo = std::get<weights::Model>(open_network("")); }),
              testing::HasSubstr("built-in demo"));
  EXPECT_EQ(demo.architecture.resolution(), 256);

  const auto file = std::get<weights::Model>(open_network(test::source_path("assets/landscapes-256.safetensors")));
  EXPECT_EQ(weights::parameter_count(demo), weights::parameter_count(file));
}

TEST(OpenNetwork, RandomNamesAPreset) {
  EXPECT_EQ(std::get<weights::Model>(open_network("random:stylegan3-r-256")).origin, "random:stylegan3-r-256");
  EXPECT_THAT([] { open_network("random:big"); }, FailsWith("random:big", "no such preset", "stylegan3-t-1024"));
  EXPECT_THAT([] { open_network("stylegan3-t-1024"); }, FailsWith("write random:stylegan3-t-1024"));
}

TEST(OpenNetwork, SaysThatItDoesNotDownload) {
  for (const char* name : {"https://models.invalid/a.pkl", "stylegan3-t-ffhq-1024x1024"}) {
    EXPECT_THAT([&] { open_network(name); }, FailsWith(name, "does not download", "give its path"));
  }
}

TEST(OpenNetwork, NamesAMissingFile) {
  EXPECT_THAT([] { open_network("no/such.pkl"); }, FailsWith("no/such.pkl"));
}

}  // namespace
}  // namespace gan::pipelines
