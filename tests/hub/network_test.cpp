#include "hub/network.h"

#include "hub/catalogue.h"
#include "tests/support/captured_log.h"
#include "tests/support/files.h"
#include "tests/support/http_server.h"
#include "tests/support/variable.h"

namespace gan::hub {
namespace {

using test::FailsWith;

weights::StyleGan3Model open_stylegan3(const std::string& network) {
  return std::get<weights::StyleGan3Model>(open_network(network));
}

TEST(OpenNetwork, NoNameIsTheDemoAndTheLogSaysSo) {
  weights::StyleGan3Model demo;
  EXPECT_THAT(test::captured_log([&] { demo = open_stylegan3(""); }), testing::HasSubstr("built-in demo"));
  EXPECT_EQ(demo.architecture.resolution(), 256);

  const weights::StyleGan3Model file = open_stylegan3(test::source_path("assets/landscapes-256.safetensors"));
  EXPECT_EQ(weights::parameter_count(demo), weights::parameter_count(file));
}

TEST(OpenNetwork, RandomNamesAPreset) {
  EXPECT_EQ(open_stylegan3("random:stylegan3-r-256").origin, "random:stylegan3-r-256");
  EXPECT_THAT([] { open_network("random:big"); }, FailsWith("random:big", "no such preset", "stylegan3-t-1024"));
  EXPECT_THAT([] { open_network("stylegan3-t-1024"); }, FailsWith("write random:stylegan3-t-1024"));
}

TEST(OpenNetwork, SuggestsOfficialNames) {
  EXPECT_THAT([] { open_network("stylegan3-r-afhq"); }, FailsWith("Did you mean stylegan3-r-afhqv2-512x512?"));
  EXPECT_THAT([] { open_network("stylegan3-mine.pkl"); }, FailsWith("no such file", "`gan-generate models`"));
}

/// Works in an empty folder, with an empty cache and a mirror that has a small model under every name.
class Mirrored : public testing::Test {
 protected:
  Mirrored() { std::filesystem::current_path(folder_.path()); }
  ~Mirrored() override { std::filesystem::current_path(start_); }

  static std::string source_name(const std::string& network) {
    weights::AnyModel model;
    test::captured_log([&] { model = open_any_network(network); });
    return source_of(model).name;
  }

  std::filesystem::path start_ = std::filesystem::current_path();
  test::TempDir folder_;
  std::string checkpoint_ = test::read_bytes(test::source_path("tests/data/checkpoints/sg3_gray.pkl"));
  test::HttpServer server_{checkpoint_};
  test::Variable cache_{"GAN_GENERATE_CACHE", folder_ / "cache"}, mirror_{"GAN_GENERATE_MIRROR", server_.url()},
      online_{"GAN_GENERATE_OFFLINE", "0"};
};

TEST_F(Mirrored, ANameItsFileAndItsAddressShareOneDownload) {
  const hub::Entry entry = hub::find_entry("stylegan2-ada-metfaces").value();
  for (const std::string& network : {entry.name, entry.name + ".pkl", entry.url.location()}) {
    EXPECT_EQ(source_name(network), "metfaces.pkl");
  }
  EXPECT_EQ(server_.requests().size(), 1);
}

TEST_F(Mirrored, AnyAddressIsDownloaded) {
  EXPECT_THAT(source_name(server_.url("/mine.pkl")), testing::StartsWith("mine-"));
}

TEST_F(Mirrored, ALocalFileWinsButAFolderOfPicturesDoesNot) {
  test::write_bytes("stylegan2-ada-metfaces.pkl", checkpoint_);
  EXPECT_EQ(source_name("stylegan2-ada-metfaces.pkl"), "stylegan2-ada-metfaces.pkl");
  EXPECT_THAT(server_.requests(), testing::IsEmpty());
  make_folder("stylegan2-ada-metfaces");
  EXPECT_EQ(source_name("stylegan2-ada-metfaces"), "metfaces.pkl");
}

TEST(OpenNetwork, NamesAMissingFile) {
  EXPECT_THAT([] { open_network("no/such.pkl"); }, FailsWith("no/such.pkl"));
}

}  // namespace
}  // namespace gan::hub
