#pragma once

#include <future>
#include <memory>

#include "explore/http.h"

namespace httplib {
class Server;
}  // namespace httplib

namespace gan::explore {

/// Serves routes on 127.0.0.1, below a random token, to clients that call this machine by a loopback name.
class HttpServer {
 public:
  /// Takes the port, or a free one for 0. Throws a UserError if it cannot be had.
  explicit HttpServer(int port);
  /// Waits for the requests that are being answered.
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  /// Begins to answer, on threads of its own. Call it once.
  void start(Routes routes);
  /// Stops answering, and waits for the requests that are under way.
  void stop();

  int port() const { return port_; }
  const std::string& token() const { return token_; }

 private:
  std::string token_;
  Routes routes_;
  std::unique_ptr<httplib::Server> server_;
  int port_;
  std::future<bool> listening_;
};

}  // namespace gan::explore
