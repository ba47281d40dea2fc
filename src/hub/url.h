#pragma once

#include <string>
#include <string_view>

namespace gan::hub {

/// Whether `text` starts with a scheme and "://".
bool is_url(std::string_view text);

/// An address, and the forms of it that hold no secret.
class Url {
 public:
  explicit Url(std::string text);

  /// The whole URL, credentials included. Use it only for the request itself.
  const std::string& secret_text() const { return text_; }
  /// The URL for messages: without the user, password and query, any of which may be a secret.
  std::string shown() const { return location_ + (query_.empty() ? "" : "?..."); }

  const std::string& location() const { return location_; }
  const std::string& query() const { return query_; }
  bool is_https() const { return location_.starts_with("https://"); }
  bool is_http_or_https() const { return is_https() || location_.starts_with("http://"); }

 private:
  std::string text_;
  std::string location_;  // scheme://host:port/path
  std::string query_;     // with its "?"
};

/// Makes the user's text safe for a message: a URL loses its credentials and query, and other text is unchanged.
std::string without_secrets(const std::string& text);

}  // namespace gan::hub
