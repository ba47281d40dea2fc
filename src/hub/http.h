// One HTTP request.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "hub/error.h"
#include "hub/settings.h"
#include "hub/url.h"

namespace gan::hub {

struct Response {
  int status = 0;
  std::map<std::string, std::string> headers;  ///< by their names in lower case

  /// Empty if there is none.
  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

/// A failure that another try may not meet. Its message is only the cause.
struct Interruption : std::runtime_error {
  Interruption(const std::string& cause, bool answered, std::chrono::seconds retry_after = {})
      : std::runtime_error(cause), answered(answered), retry_after(retry_after) {}

  bool answered;                     ///< whether a server was reached
  std::chrono::seconds retry_after;  ///< the pause that it asked for
};

struct Receiver {
  /// Called once, with the answer that the redirects lead to. Returns whether it wants the body.
  std::function<bool(const Response&)> start;
  std::function<void(std::string_view)> receive;
};

/// Sends a GET with `headers`, such as "Range: bytes=5-", and follows redirects. Throws an Interruption, a
/// DownloadError, or what the receiver throws.
void get(const Url& url, const std::vector<std::string>& headers, const Settings& settings, const Receiver& receiver);

}  // namespace gan::hub
