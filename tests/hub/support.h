#pragma once

#include "base/log.h"
#include "hub/settings.h"
#include "tests/support/files.h"
#include "tests/support/http_server.h"

namespace gan::test {

/// A folder, a silent log, and settings that allow downloads and never pause.
class HubTest : public testing::Test {
 protected:
  HubTest() { log::set_level(log::Level::kError); }
  ~HubTest() override { log::set_level(log::Level::kInfo); }

  TempDir folder_;
  hub::Settings settings_{.folder = folder_ / "cache", .first_pause = {}};
};

/// Serves `content`, but sends at most `bytes` in each of the first `replies` replies.
inline HttpServer::Handler breaking_off(const std::string& content, size_t bytes, size_t replies = 1) {
  return [=](const Request& request, size_t number) {
    Reply reply = serve_file(request, content);
    if (number < replies) reply.cut_at = bytes;
    return reply;
  };
}

inline HttpServer::Handler always(const Reply& reply) {
  return [reply](const Request&, size_t) { return reply; };
}

/// Gives the replies in turn, and the last one from then on.
inline HttpServer::Handler in_turn(const std::vector<Reply>& replies) {
  return [replies](const Request&, size_t number) { return replies[std::min(number, replies.size() - 1)]; };
}

}  // namespace gan::test
