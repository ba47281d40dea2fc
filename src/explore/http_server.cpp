#include "explore/http_server.h"

#include <httplib.h>
#include <openssl/crypto.h>

#include <random>

#include "base/log.h"
#include "base/text.h"
#include "jobs/provenance.h"

namespace gan::explore {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
/// A connection holds a thread for as long as it is open, and a browser opens six.
constexpr size_t kConnections = 64;

std::string random_token() {
  std::random_device entropy;
  const auto half = [&] { return jobs::digest_of(concat(entropy(), " ", entropy(), " ", entropy())); };
  return half() + half();
}

/// A page on the web can have its own name lead to this machine, and then sends that name. The port is free, since a
/// tunnel may begin at another.
void check_sender(const httplib::Request& request) {
  const std::string host = lowercase(request.get_header_value("Host"));
  const size_t colon = host.find_last_not_of("0123456789");
  const std::string name = colon != std::string::npos && host[colon] == ':' ? host.substr(0, colon) : host;
  if (request.get_header_value_count("Host") != 1 || (name != kLoopback && name != "localhost" && name != "[::1]")) {
    throw Refusal(Status::kForbidden,
                  "the Host is not 127.0.0.1 or localhost. From another machine, come through an SSH tunnel.");
  }
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
    throw Refusal(Status::kForbidden, "the request comes from a page of another Origin.");
  }
}

/// Throws a Refusal unless the request may be answered. This needs only its headers.
const Route& route_of(const httplib::Request& request, const std::string& token, const Routes& routes) {
  check_sender(request);
  const std::string root = "/" + token + "/";
  if (request.path.size() < root.size() || CRYPTO_memcmp(request.path.data(), root.data(), root.size()) != 0) {
    throw Refusal(Status::kForbidden,
                  "the address lacks this server's token. Open the whole of the one that it printed when it started.");
  }
  const std::string path = request.path.substr(root.size());
  const auto found = routes.find(concat(request.method, " ", path));
  if (found == routes.end()) {
    for (const char* method : {"GET", "POST"}) {
      if (routes.contains(concat(method, " ", path))) throw Refusal(Status::kWrongMethod, concat("use ", method, "."));
    }
    throw Refusal(Status::kNotFound, "there is nothing at this address.");
  }
  if (request.is_multipart_form_data()) throw Refusal(Status::kWrongType, "send the body as it is, and not as a form.");
  return found->second;
}

void check_length(uint64_t bytes, const Route& route) {
  if (bytes <= route.most_bytes) return;
  throw Refusal(Status::kTooLarge, concat("the request is over ", route.most_bytes, " bytes. Send a smaller one."));
}

std::string read_body(const httplib::Request& request, const Route& route, const httplib::ContentReader& read) {
  std::string body;
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) return body;
  const bool whole = read([&](const char* bytes, size_t count) {
    body.append(bytes, count);
    return body.size() <= route.most_bytes;
  });
  check_length(body.size(), route);
  if (!whole) throw UserError("the request's body ends before its length.");
  return body;
}

void send(Reply reply, httplib::Response& response) {
  response.body = std::move(reply.body);
  response.set_header("Content-Type", reply.type);
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
}

void send_error(int status, std::string_view message, httplib::Response& response) {
  response.status = status;
  send(json_reply({{"error", message}}), response);
}

/// Does `work`, and returns whether it succeeded. If it has not, the response says why.
bool answering(httplib::Response& response, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Refusal& refusal) {
    send_error(static_cast<int>(refusal.status()), refusal.what(), response);
  } catch (const UserError& error) {
    send_error(static_cast<int>(Status::kBadRequest), error.what(), response);
  } catch (const std::exception& error) {
    const std::string_view message = split(error.what(), '\n').front();  // libtorch adds a stack trace.
    log::error(message);
    send_error(static_cast<int>(Status::kFailure), message, response);
  }
  return false;
}

void answer(const httplib::Request& request, std::string body, const Route& route, httplib::Response& response) {
  answering(response,
            [&] { send(route.answer({{request.params.begin(), request.params.end()}, std::move(body)}), response); });
}

/// Replies are sent whole and plain. cpp-httplib would spend longer on Brotli than the GPU does on a picture.
void forget_ranges_and_encodings(const httplib::Request& request) {
  auto& changed = const_cast<httplib::Request&>(request);
  changed.ranges.clear();
  changed.headers.erase("Accept-Encoding");
}

}  // namespace

HttpServer::HttpServer(int port) : token_(random_token()), server_(std::make_unique<httplib::Server>()), port_(port) {
  server_->new_task_queue = [] { return new httplib::ThreadPool(kConnections); };
  server_->set_tcp_nodelay(true);
  server_->set_keep_alive_max_count(SIZE_MAX);
  server_->set_keep_alive_timeout(2);  // Stopping waits for idle connections too.
  server_->set_default_headers(
      {{"Content-Security-Policy", "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Referrer-Policy", "same-origin"},
       {"Cache-Control", "no-store"}});

  // cpp-httplib's own options would let a second server share the port, and its backlog of 5 drops a browser's burst.
  int listener = -1;
  server_->set_socket_options([&listener](int socket) {
    constexpr int kOn = 1;
    ::setsockopt(listener = socket, SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof kOn);
  });
  if (port == 0) port_ = server_->bind_to_any_port(kLoopback);
  if (port == 0 ? port_ < 0 : !server_->bind_to_port(kLoopback, port)) {
    throw UserError(concat("port ", port, " cannot be had: ", std::generic_category().message(errno),
                           ". Pass another --port, or 0 for a free one."));
  }
  server_->set_socket_options(nullptr);
  ::listen(listener, SOMAXCONN);
}

HttpServer::~HttpServer() { stop(); }

void HttpServer::start(Routes routes) {
  using enum httplib::Server::HandlerResponse;
  routes_ = std::move(routes);
  // A refusal that leaves a body unread also ends the connection.
  const auto refused = [](httplib::Response& response, const std::function<void()>& check) {
    if (answering(response, check)) return false;
    response.set_header("Connection", "close");
    return true;
  };
  server_->set_pre_routing_handler([this, refused](const httplib::Request& request, httplib::Response& response) {
    forget_ranges_and_encodings(request);
    const auto check = [&] {
      check_length(std::strtoull(request.get_header_value("Content-Length").c_str(), nullptr, 10),
                   route_of(request, token_, routes_));
    };
    if (refused(response, check)) return Handled;
    if (request.method == "POST") return Unhandled;
    answer(request, "", route_of(request, token_, routes_), response);
    return Handled;
  });
  server_->Post(".*", [this, refused](const httplib::Request& request, httplib::Response& response,
                                      const httplib::ContentReader& read) {
    const Route& route = route_of(request, token_, routes_);
    std::string body;
    if (!refused(response, [&] { body = read_body(request, route, read); }))
      answer(request, std::move(body), route, response);
  });
  server_->set_error_handler([](const httplib::Request& request, httplib::Response& response) {
    forget_ranges_and_encodings(request);
    if (response.body.empty()) send_error(response.status, "this is not valid HTTP, or a line is too long.", response);
  });

  listening_ = std::async(std::launch::async, [this] { return server_->listen_after_bind(); });
}

void HttpServer::stop() {
  // A server that has not yet begun to listen does not hear that it is to stop.
  while (listening_.valid() && listening_.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
    if (server_->is_running()) {
      server_->stop();
      listening_.get();
    }
  }
}

}  // namespace gan::explore
