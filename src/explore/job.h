// Serves a model to a page in the browser. No torch header, so that the command line can fill it in.
#pragma once

#include <functional>
#include <string>

#include "pipelines/generate/lines.h"

namespace gan::explore {

inline constexpr int kUsualPort = 8642;

/// Of the rendering job's settings, only the network, the folders and the runtime count.
struct Job : generate::Job {
  int port = kUsualPort;            ///< 0 takes a free one
  std::filesystem::path direction;  ///< a file or folder of directions, or empty
  /// Reads a jobs line. It is never called from two threads at once.
  std::function<generate::JobLine(std::string_view)> parse_line;
};

/// Where a running server is, and what it serves.
struct Site {
  int port = 0;
  std::string token;
  std::string network, device, device_name, precision;
  int64_t width = 0, height = 0;
  bool is_conditional = false;

  std::string url() const { return "http://127.0.0.1:" + std::to_string(port) + "/" + token + "/"; }
};

/// Loads the model, and serves it. `visit` is called on another thread once requests are taken, and the server runs
/// until that returns or an interrupt comes. What `visit` throws is thrown from here.
void serve(const Job& job, const std::function<void(const Site&)>& visit);

}  // namespace gan::explore
