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
  std::map<std::string, std::string> headers;  ///< keyed by header name, in lower case

  /// The value of a header, or an empty string if the response lacks it.
  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

/// Whether a server or a proxy that refuses with this status may do better later.
inline bool is_transient(int status) { return status == 408 || status == 429 || status >= 500; }

/// A transient failure, which is worth a retry. Its message is only the cause.
struct Interruption : std::runtime_error {
  Interruption(const std::string& cause, bool answered, std::chrono::seconds retry_after = {})
      : std::runtime_error(cause), answered(answered), retry_after(retry_after) {}

  bool answered;                     ///< whether a server was reached
  std::chrono::seconds retry_after;  ///< the pause that the server asked for with Retry-After
};

struct Receiver {
  /// Called once, with the final response after redirects. Returns whether the receiver wants the body.
  std::function<bool(const Response&)> start;
  std::function<void(std::string_view)> receive;
};

/// Sends a GET with `headers`, such as "Range: bytes=5-", and follows redirects. Throws an Interruption, a
/// DownloadError, or what the receiver throws.
void get(const Url& url, const std::vector<std::string>& headers, const Settings& settings, const Receiver& receiver);

}  // namespace gan::hub
