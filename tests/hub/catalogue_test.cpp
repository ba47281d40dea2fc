#include "hub/catalogue.h"

#include <set>

#include "hub/settings.h"
#include "tests/support/files.h"
#include "weights/fixed/networks.h"

namespace gan::hub {
namespace {

using testing::MatchesRegex;

TEST(Catalogue, NamesAndFilesAreUniqueAndEveryEntryIsWellFormed) {
  std::set<std::string> names, files;
  for (const Entry& entry : catalogue()) {
    EXPECT_TRUE(names.insert(entry.name).second && (entry.trunk_only || files.insert(entry.file).second)) << entry.name;
    const bool renamed = entry.family == "VGG16" || entry.family == "LPIPS";
    EXPECT_TRUE(entry.url.is_https() && (renamed || entry.url.location().ends_with("/" + entry.file))) << entry.name;
    EXPECT_FALSE(entry.family.empty() || entry.licence.empty()) << entry.name;
    EXPECT_THAT(entry.sha256, MatchesRegex("([0-9a-f]{64})?"));
  }
  EXPECT_EQ(names.size(), 55);
}

TEST(Catalogue, HasEveryFixedNetwork) {
  for (const auto& network : weights::kFixedNetworks) {
    EXPECT_EQ(find_entry(std::string(network.file)).value().file, network.file);
  }
}

TEST(Catalogue, AnEntryIsFoundByNameByFileOrByAddress) {
  const Entry entry = find_entry("stylegan3-t-ffhq-1024x1024").value();
  EXPECT_EQ(entry.bytes, 294'775'112);
  EXPECT_EQ(find_entry(entry.name + ".pkl").value().name, entry.name);
  EXPECT_EQ(find_entry(entry.url.location() + "?download=1").value().sha256, entry.sha256);
  EXPECT_EQ(find_entry("stylegan2-ada-ffhq").value().file, "ffhq.pkl");
  EXPECT_FALSE(find_entry("ffhq.pkl"));
}

TEST(Catalogue, AnAddressMayNameItsFileInTheQuery) {
  const std::string models = "https://api.ngc.nvidia.com/v2/models/", file = "stylegan3-t-ffhq-1024x1024.pkl";
  const Entry official = find_entry(file).value();
  for (const std::string& address :
       {models + "org/nvidia/team/research/stylegan3/1/files?redirect=true&path=" + file,
        models + "nvidia/research/stylegan3/versions/1/files/?path=" + file + "&redirect=true"}) {
    const Entry entry = find_entry(address).value();
    EXPECT_EQ(std::tie(entry.name, entry.sha256, entry.licence),
              std::tie(official.name, official.sha256, official.licence));
    EXPECT_EQ(entry.url.secret_text(), address);
  }
  for (const std::string& folder :
       {models + "org/someone/team/research/stylegan3/1", std::string("https://a.invalid")}) {
    const Entry entry = find_entry(folder + "/files?path=" + file).value();
    EXPECT_FALSE(entry.official);
    EXPECT_THAT(entry.file, MatchesRegex("stylegan3-t-ffhq-1024x1024-[0-9a-f]{16}\\.pkl"));
  }
}

TEST(Catalogue, AnyOtherAddressGetsAHarmlessNameOfItsOwn) {
  const auto file = [](const std::string& url) { return find_entry(url).value().file; };
  EXPECT_THAT(file("http://a.invalid/x/$(my net).pt?id=1"), MatchesRegex("__my_net_-[0-9a-f]{16}\\.pt"));
  EXPECT_THAT(file("http://a.invalid/.."), MatchesRegex("__-[0-9a-f]{16}\\.bin"));
  EXPECT_NE(file("http://a.invalid/net.pt"), file("http://b.invalid/net.pt"));
  EXPECT_NE(file("http://a.invalid/get?id=1"), file("http://a.invalid/get?id=2"));
  EXPECT_EQ(file("http://a.invalid/net.pt"), file("HTTP://me:secret@a.invalid/net.pt#top"));
  EXPECT_THAT([] { find_entry("ftp://me:secret@a.invalid/a"); }, test::FailsWith("ftp://a.invalid/a: only http"));
}

TEST(Url, IsShownWithoutSecrets) {
  EXPECT_EQ(without_secrets("https://me:se@cret@a.invalid:8/v@1/a.pt?token=secret"),
            "https://a.invalid:8/v@1/a.pt?...");
  EXPECT_EQ(without_secrets("https://me:se/cr?et@a.invalid/a.pt"), "https://a.invalid/a.pt");
  EXPECT_EQ(without_secrets("https://[::1]:8/v@1"), "https://[::1]:8/v@1");
  EXPECT_EQ(without_secrets("me@home/a://b?.pt"), "me@home/a://b?.pt");
}

TEST(Settings, TestsAreOfflineUnlessTheySayOtherwise) { EXPECT_TRUE(settings_from_environment().offline); }

}  // namespace
}  // namespace gan::hub
