#include "hub/cache.h"

#include <future>

#include "checkpoint/safetensors.h"
#include "hub/fixed_weights.h"
#include "tests/hub/support.h"
#include "tests/support/captured_log.h"
#include "tests/support/recipe.h"
#include "weights/sha256.h"

namespace gan::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Cache : public HubTest {
 protected:
  hub::Entry entry_on(const HttpServer& server, const std::string& name = "small") const {
    return {.name = name,
            .file = name + ".pkl",
            .url = hub::Url(server.url("/" + name + ".pkl")),
            .official = true,
            .licence = "for tests only",
            .bytes = std::ssize(checkpoint_),
            .sha256 = sha256_};
  }

  weights::Source open(const hub::Entry& entry) const {
    weights::AnyModel model = hub::open(entry, settings_);
    return source_of(model);
  }

  /// The files of the cache that are not empty.
  std::vector<std::string> kept() const {
    std::vector<std::string> files;
    for (const auto& file : std::filesystem::recursive_directory_iterator(*settings_.folder)) {
      if (file.is_regular_file() && file.file_size() > 0)
        files.push_back(file.path().lexically_relative(*settings_.folder));
    }
    return files;
  }

  std::string checkpoint_ = read_bytes(source_path("tests/data/checkpoints/sg3_gray.pkl"));
  std::string sha256_ = weights::sha256_of(checkpoint_);
};

TEST_F(Cache, FindsWhatTheFirstReleaseCachedUnderAnotherName) {
  const HttpServer server(checkpoint_);
  const std::string address = server.url("/1/files?redirect=true&path=net.pkl");
  const std::string former = "files-" + weights::sha256_of(address).substr(0, 16);
  hub::pull({.name = former, .file = former + ".bin", .url = hub::Url(address)}, settings_);
  EXPECT_EQ(open(hub::find_entry(address).value()).sha256, sha256_);
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(Cache, OnlyTheStartOfVgg16IsFetchedForItsTrunk) {
  checkpoint::Arrays tensors = expand_recipe(source_path("tests/data/projection/vgg16.json"));
  constexpr size_t kTail = 1 << 20;
  tensors["pre_logits.fc1.weight"] = checkpoint::make_array({kTail}, std::vector<float>(kTail));
  checkpoint::write_safetensors(folder_ / "whole", tensors);
  const std::string whole = read_bytes(folder_ / "whole");
  checkpoint_ = whole.substr(0, whole.size() - kTail * sizeof(float));
  sha256_ = weights::sha256_of(checkpoint_);
  const HttpServer server(breaking_off(whole, 1000));
  hub::Entry entry = entry_on(server, "vgg16-trunk");
  entry.trunk_only = true;
  EXPECT_EQ(open(entry).sha256, sha256_);
  EXPECT_EQ(hub::open_weights({weights::FixedNetwork::kVgg16Trunk}, *settings_.folder).at(0).tensors.size(), 26);
  EXPECT_THAT([&] { hub::open_weights({weights::FixedNetwork::kVgg16}, *settings_.folder); },
              FailsWith("as vgg16.safetensors"));
}

TEST_F(Cache, DownloadsOnceShowsTheLicenceAndKeepsOnlyTheConversion) {
  const HttpServer server(checkpoint_);
  log::set_level(log::Level::kInfo);
  EXPECT_THAT(captured_log([&] { EXPECT_EQ(open(entry_on(server)).sha256, sha256_); }),
              AllOf(HasSubstr("Downloading " + server.url("/small.pkl")), HasSubstr("for tests only")));
  EXPECT_THAT(kept(), testing::UnorderedElementsAre("small/model.json", "small/model.safetensors"));

  EXPECT_EQ(captured_log([&] { EXPECT_EQ(open(entry_on(server)).name, "small.pkl"); }), "");
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(Cache, ALaterRunResumesWhatAnEarlierOneLeft) {
  const HttpServer server([&](const Request& request, size_t number) {
    return number == 1 ? Reply{403} : breaking_off(checkpoint_, 1000)(request, number);
  });
  EXPECT_THAT([&] { open(entry_on(server)); }, FailsWith("small: ", "status 403"));
  EXPECT_FALSE(hub::find_cached(entry_on(server), settings_));
  EXPECT_EQ(open(entry_on(server)).sha256, sha256_);
  EXPECT_EQ(server.requests().at(2).headers["range"], "bytes=1000-");
}

TEST_F(Cache, AMismatchGivesBothHashesAndAWayToGoOn) {
  const HttpServer server(checkpoint_);
  hub::Entry entry = entry_on(server);
  entry.bytes = 7;
  EXPECT_THAT([&] { open(entry); }, FailsWith(", 7 bytes", std::to_string(checkpoint_.size())));
  entry = entry_on(server);
  entry.sha256 = std::string(64, 'a');
  EXPECT_THAT([&] { open(entry); }, FailsWith("expected SHA-256 " + entry.sha256, "received SHA-256 " + sha256_,
                                              "GAN_GENERATE_ACCEPT_SHA256=" + sha256_));
  EXPECT_THAT(kept(), testing::IsEmpty());
  settings_.accepted_hashes = "0123," + sha256_;
  EXPECT_EQ(open(entry).sha256, sha256_);
}

TEST_F(Cache, WhatIsNoModelIsNotKept) {
  const std::map<std::string, std::string> bodies = {
      {"saved web page", "<html>Sign in"}, {"empty", ""}, {"cut short", checkpoint_.substr(0, 5000)}};
  for (const auto& [verdict, body] : bodies) {
    const HttpServer server(body);
    const auto attempt = [&] { open(hub::find_entry(server.url("/a.pkl")).value()); };
    EXPECT_THAT(attempt, testing::ThrowsMessage<UserError>(AllOf(HasSubstr(verdict), Not(HasSubstr(".part:")))));
    EXPECT_THAT(kept(), testing::IsEmpty());
  }
}

TEST_F(Cache, OfflineItSaysWhereEachFileGoesAndThenUsesIt) {
  const HttpServer server(checkpoint_);
  settings_.offline = true;
  const std::vector entries{entry_on(server, "a"), entry_on(server, "b")};
  const std::vector places{*settings_.folder / "a.pkl", *settings_.folder / "b.pkl"};
  EXPECT_THAT([&] { hub::fetch(entries, settings_); },
              FailsWith("GAN_GENERATE_OFFLINE", server.url("/a.pkl"), places[0].string(), server.url("/b.pkl"),
                        places[1].string(), "for tests only"));
  make_folder(*settings_.folder);
  write_bytes(places[0], checkpoint_);
  write_bytes(places[1], "<html>");
  EXPECT_EQ(open(entries[0]).name, "a.pkl");
  EXPECT_THAT([&] { open(entries[1]); }, FailsWith("web page", "delete " + places[1].string()));
  EXPECT_THAT(server.requests(), testing::IsEmpty());
}

TEST_F(Cache, AMirrorStandsInForOfficialAddressesOnly) {
  const HttpServer origin(checkpoint_), mirror(checkpoint_);
  settings_.mirror = mirror.url("/models");
  open(entry_on(origin));
  open(hub::find_entry(origin.url("/mine.pkl")).value());
  ASSERT_EQ(mirror.requests().size(), 1);
  EXPECT_EQ(mirror.requests()[0].target, "/models/small.pkl");
  EXPECT_EQ(origin.requests().at(0).target, "/mine.pkl");

  settings_.mirror = "models";
  EXPECT_THAT([&] { open(entry_on(origin, "other")); },
              FailsWith("other, from the mirror: GAN_GENERATE_MIRROR must start with http"));
}

TEST_F(Cache, OneThatCannotBeWrittenIsSkippedExceptByPull) {
  const HttpServer server(checkpoint_);
  write_bytes(*settings_.folder, "a file in the way");
  log::set_level(log::Level::kWarning);
  const hub::Entry entry = hub::find_entry(server.url("/a.pkl")).value();
  EXPECT_THAT(captured_log([&] { EXPECT_EQ(open(entry).sha256, sha256_); }), HasSubstr("for this run only"));
  EXPECT_THAT([&] { hub::pull(entry, settings_); }, FailsWith(settings_.folder->string(), "cannot make this folder"));

  settings_.folder.reset();
  EXPECT_THAT(captured_log([&] { EXPECT_EQ(open(entry).sha256, sha256_); }), HasSubstr("GAN_GENERATE_CACHE"));
}

TEST_F(Cache, OfManyAtOnceOnlyOneDownloads) {
  const HttpServer server(checkpoint_);
  std::vector<std::future<weights::Source>> runs(6);
  for (auto& run : runs) run = std::async(std::launch::async, [&] { return open(entry_on(server)); });
  for (auto& run : runs) EXPECT_EQ(run.get().sha256, sha256_);
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(Cache, CredentialsAreSentButNeverShownOrStored) {
  const HttpServer server(in_turn({{404}, {.body = checkpoint_}}));
  const hub::Entry entry = hub::find_entry("http://me:secret@" + server.host() + "/a.pkl?token=secret").value();
  const auto discreet = AllOf(HasSubstr(server.url("/a.pkl")), Not(HasSubstr("secret")));
  log::set_level(log::Level::kDebug);
  const auto fail_then_succeed = [&] {
    EXPECT_THAT([&] { open(entry); }, testing::ThrowsMessage<UserError>(discreet));
    weights::AnyModel model = hub::open(entry, settings_);
    EXPECT_THAT(origin_of(model), discreet);
  };
  EXPECT_THAT(captured_log(fail_then_succeed), discreet);
  EXPECT_EQ(server.requests().at(1).target, "/a.pkl?token=secret");
  EXPECT_THAT(read_bytes(*settings_.folder / entry.name / "model.json"), Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace gan::test
