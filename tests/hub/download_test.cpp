#include "hub/download.h"

#include "tests/hub/support.h"
#include "tests/support/captured_log.h"
#include "tests/support/variable.h"

namespace gan::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

const std::string kContent = "0123456789abcdefghij";
const Reply kFirstHalf{.body = kContent, .headers = {{"ETag", "\"1\""}}, .cut_at = 10};

class Download : public HubTest {
 protected:
  std::string get(const std::string& url) {
    return read_bytes(hub::download(hub::Url(url), folder_.path(), settings_));
  }
};

TEST_F(Download, FollowsRedirectsAndKeepsCredentialsFromOtherHosts) {
  const HttpServer storage(kContent);
  const std::string elsewhere = "http://localhost" + storage.host().substr(storage.host().find(':'));
  const HttpServer front(in_turn({{302, "moved", {{"Location", "/b"}}}, {307, "", {{"Location", elsewhere}}}}));
  EXPECT_EQ(get("http://me:secret@" + front.host() + "/a"), kContent);
  EXPECT_EQ(front.requests().at(1).target, "/b");
  EXPECT_THAT(front.requests().at(0).headers, Contains(Key("authorization")));
  EXPECT_THAT(storage.requests().at(0).headers, Not(Contains(Key("authorization"))));
}

TEST_F(Download, KeepsCookiesAcrossRedirects) {
  const HttpServer server(in_turn({{302, "", {{"Location", "/b"}, {"Set-Cookie", "pass=1"}}}, {200, kContent}}));
  EXPECT_EQ(get(server.url("/a")), kContent);
  EXPECT_EQ(server.requests().at(1).headers["cookie"], "pass=1");
}

TEST_F(Download, NamesAProxysRefusal) {
  const HttpServer server(kContent);
  const HttpServer proxy(in_turn({{407}, {407}, {403}}));
  const Variable plain("http_proxy", proxy.url()), tunnel("https_proxy", proxy.url());
  for (const char* scheme : {"http://", "https://"}) {
    EXPECT_THAT([&] { get(scheme + server.host()); },
                FailsWith("the proxy answered with status 407", "USER:PASSWORD@"));
  }
  EXPECT_THAT([&] { get("https://" + server.host()); }, FailsWith("the proxy answered with status 403", "no_proxy"));
  EXPECT_EQ(proxy.requests().size(), 3) << "none is tried again";
}

TEST_F(Download, RefusesEndlessRedirectsAndThoseToOtherSchemes) {
  const HttpServer circle(always({302, "", {{"Location", "/again"}}}));
  EXPECT_THAT([&] { get(circle.url()); }, FailsWith("redirects more than 20 times"));

  write_bytes(folder_ / "local", kContent);
  const HttpServer to_file(always({302, "", {{"Location", "file://" + (folder_ / "local").string()}}}));
  EXPECT_THAT([&] { get(to_file.url()); }, FailsWith("not http or https"));
}

TEST_F(Download, ResumesForAsLongAsItGetsFurther) {
  const HttpServer server(breaking_off(kContent, 2, 100));
  EXPECT_EQ(get(server.url()), kContent);
  ASSERT_EQ(server.requests().size(), 10);
  EXPECT_EQ(server.requests()[3].headers["range"], "bytes=6-");
  EXPECT_EQ(server.requests()[3].headers["if-range"], "\"1\"");
}

TEST_F(Download, ResumesByDateWhereTheTagIsWeak) {
  const std::string date = "Mon, 11 Oct 2021 10:00:00 GMT";
  const HttpServer server(in_turn({{200, kContent, {{"ETag", "W/\"1\""}, {"Last-Modified", date}}, 10},
                                   {206, kContent.substr(10), {{"Content-Range", "bytes 10-19/20"}}}}));
  EXPECT_EQ(get(server.url()), kContent);
  EXPECT_EQ(server.requests().at(1).headers["if-range"], date);
}

TEST_F(Download, StartsOverWithoutAValidator) {
  const HttpServer server(in_turn({{.body = kContent, .cut_at = 10}, {.body = kContent}}));
  EXPECT_EQ(get(server.url()), kContent);
  EXPECT_THAT(server.requests().at(1).headers, Not(Contains(Key("range"))));
}

TEST_F(Download, NeverJoinsPartsThatDoNotBelongTogether) {
  const Reply fresh{.body = "another file"};
  const std::map<std::string, Reply> second_replies = {
      {"Range is ignored", fresh},
      {"If-Range is ignored", {206, "le", {{"ETag", "\"2\""}, {"Content-Range", "bytes 10-11/12"}}}},
      {"the wrong range", {206, kContent.substr(5), {{"Content-Range", "bytes 5-19/20"}}}},
      {"the file has shrunk", {416, "", {{"Content-Range", "bytes */4"}}}},
  };
  for (const auto& [what, second] : second_replies) {
    const HttpServer server(in_turn({kFirstHalf, second, fresh}));
    EXPECT_EQ(get(server.url()), fresh.body) << what;
  }
}

TEST_F(Download, AsksForTheRestOfAShortRange) {
  const HttpServer server(in_turn({kFirstHalf,
                                   {206, "abcde", {{"Content-Range", "bytes 10-14/20"}}},
                                   {206, "fghij", {{"Content-Range", "bytes 15-19/20"}}}}));
  EXPECT_EQ(get(server.url()), kContent);
}

TEST_F(Download, AWholeFileThatWasLeftIsNotSentAgain) {
  const HttpServer server(kContent);
  get(server.url());
  EXPECT_EQ(get(server.url()), kContent);
  ASSERT_EQ(server.requests().size(), 2);
  EXPECT_EQ(server.requests()[1].headers["range"], "bytes=20-");
}

TEST_F(Download, BacksOffAndHeedsRetryAfterWithinALimit) {
  settings_.first_pause = 1ms;
  settings_.longest_pause = 9ms;
  log::set_level(log::Level::kInfo);
  const HttpServer server(in_turn({{500}, {503}, {429, "", {{"Retry-After", "3600"}}}, {.body = kContent}}));
  EXPECT_THAT(captured_log([&] { EXPECT_EQ(get(server.url()), kContent); }),
              AllOf(HasSubstr("in 0.001 s: the server answered with status 500"), HasSubstr("in 0.002 s"),
                    HasSubstr("in 0.009 s")));
}

TEST_F(Download, RetriesOnlyWhatMayPass) {
  for (const auto& [status, tries] : std::map<int, size_t>{{204, 1}, {403, 1}, {404, 1}, {416, 1}, {503, 5}}) {
    const HttpServer server(always({status}));
    EXPECT_THAT([&] { get(server.url()); }, FailsWith("status " + std::to_string(status)));
    EXPECT_EQ(server.requests().size(), tries) << status;
  }
}

TEST_F(Download, GivesUpOnAStallAndResumes) {
  settings_.stall_timeout = 150ms;
  const HttpServer server([](const Request& request, size_t) {
    if (request.headers.contains("range")) return serve_file(request, kContent);
    Reply reply = kFirstHalf;
    reply.stall = true;
    return reply;
  });
  EXPECT_EQ(get(server.url()), kContent);
  EXPECT_EQ(server.requests().back().headers["range"], "bytes=10-");
}

TEST_F(Download, ConnectingTimesOut) {
  settings_.connect_timeout = 20ms;
  const HttpServer speaks_no_tls(kContent);
  EXPECT_THAT([&] { get("https://" + speaks_no_tls.host()); }, FailsWith("connecting timed out", "Check the network"));
}

TEST_F(Download, StopsAtTheLimitWhetherOrNotTheSizeIsAnnounced) {
  const HttpServer huge(always({200, "x", {{"Content-Length", "8589934593"}}}));
  EXPECT_THAT([&] { get(huge.url()); }, FailsWith("limit of 8 GiB"));

  const HttpServer unannounced(always({200, kContent, {{"Content-Length", ""}}}));
  EXPECT_EQ(get(unannounced.url()), kContent);
  settings_.most_bytes = 19;
  EXPECT_THAT([&] { get(unannounced.url()); }, FailsWith("beyond the limit"));
}

TEST_F(Download, HonoursTheProxyVariables) {
  const HttpServer origin("direct"), proxy(always({.body = "proxied"}));
  const Variable through("http_proxy", proxy.url());
  EXPECT_EQ(get(origin.url("/a")), "proxied");
  EXPECT_EQ(proxy.requests().at(0).target, origin.url("/a"));
  const Variable except("no_proxy", "127.0.0.1");
  EXPECT_EQ(get(origin.url("/a")), "direct");
}

}  // namespace
}  // namespace gan::test
