#include "tests/support/http_server.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "base/text.h"

namespace gan::test {
namespace {

/// Up to the blank line. Empty if the client leaves first.
std::string read_head(int connection) {
  std::string head;
  for (char letter = 0; !head.ends_with("\r\n\r\n"); head += letter) {
    if (recv(connection, &letter, 1, 0) != 1) return "";
  }
  std::erase(head, '\r');
  return head;
}

Request parse_request(const std::string& head) {
  Request request{std::string(split(head, ' ').at(1)), {}};
  for (const std::string_view line : split(std::string_view(head).substr(head.find('\n')), '\n')) {
    const size_t colon = line.find(':');
    if (!line.empty()) request.headers[lowercase(std::string(line.substr(0, colon)))] = trim(line.substr(colon + 1));
  }
  return request;
}

std::string to_bytes(Reply reply) {
  reply.headers.emplace("Content-Length", concat(reply.body.size()));
  std::string bytes = concat("HTTP/1.1 ", reply.status, " Reply\r\nConnection: close\r\n");
  for (const auto& [name, value] : reply.headers) {
    if (!value.empty()) bytes += concat(name, ": ", value, "\r\n");
  }
  return concat(bytes, "\r\n", reply.body.substr(0, reply.cut_at));
}

}  // namespace

Reply serve_file(const Request& request, const std::string& content, const std::string& tag) {
  const auto& headers = request.headers;
  if (!headers.contains("range") || (headers.contains("if-range") && headers.at("if-range") != tag)) {
    return {200, content, {{"ETag", tag}}};
  }
  const size_t first = std::stoul(headers.at("range").substr(std::string_view("bytes=").size()));
  if (first >= content.size()) return {416, "no such range", {{"Content-Range", concat("bytes */", content.size())}}};
  const std::string range = concat("bytes ", first, "-", content.size() - 1, "/", content.size());
  return {206, content.substr(first), {{"ETag", tag}, {"Content-Range", range}}};
}

HttpServer::HttpServer(Handler handler)
    : handler_(std::move(handler)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "a loopback port");
  }
  host_ = concat("127.0.0.1:", ntohs(address.sin_port));
  thread_ = std::thread([this] {
    for (;;) {
      const Descriptor connection(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (connection.get() >= 0) {
        answer(connection.get());
      } else if (errno != EINTR && errno != ECONNABORTED) {
        return;
      }
    }
  });
}

HttpServer::HttpServer(const std::string& content)
    : HttpServer([content](const Request& request, size_t) { return serve_file(request, content); }) {}

HttpServer::~HttpServer() {
  shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

std::vector<Request> HttpServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

void HttpServer::answer(int connection) {
  const std::string head = read_head(connection);
  if (head.empty()) return;
  const Request request = parse_request(head);
  {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
  }
  const Reply reply = handler_(request, requests_.size() - 1);
  const std::string bytes = to_bytes(reply);
  send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (reply.stall) read_head(connection);
}

}  // namespace gan::test
