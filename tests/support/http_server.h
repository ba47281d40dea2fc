// A web server on the loopback interface, which answers one request at a time as a test tells it to.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/files.h"

namespace gan::test {

struct Request {
  std::string target;
  std::map<std::string, std::string> headers;  ///< by their names in lower case
};

struct Reply {
  int status = 200;
  std::string body{};
  std::map<std::string, std::string> headers{};  ///< Content-Length is the body's unless it is here; empty is none
  size_t cut_at = std::string::npos;             ///< how much of the body is sent
  bool stall = false;                            ///< whether the connection then stays open
};

/// What a well-behaved server answers for a file with that ETag: it honours Range and If-Range.
Reply serve_file(const Request& request, const std::string& content, const std::string& tag = "\"1\"");

class HttpServer {
 public:
  /// Gets each request with its number, counted from 0.
  using Handler = std::function<Reply(const Request&, size_t)>;

  explicit HttpServer(Handler handler);
  /// Serves `content` under every path.
  explicit HttpServer(const std::string& content);
  ~HttpServer();

  /// Such as "127.0.0.1:40000".
  const std::string& host() const { return host_; }
  std::string url(const std::string& path = "") const { return "http://" + host_ + path; }
  std::vector<Request> requests() const;

 private:
  void answer(int connection);

  Handler handler_;
  Descriptor listener_;
  std::string host_;
  mutable std::mutex mutex_;
  std::vector<Request> requests_;
  std::thread thread_;
};

}  // namespace gan::test
