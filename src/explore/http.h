// What a route hears and says. cpp-httplib stays behind http_server.cpp.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "base/error.h"

namespace gan::explore {

using Json = nlohmann::ordered_json;

enum class Status : uint16_t {
  kBadRequest = 400,
  kForbidden = 403,
  kNotFound = 404,
  kWrongMethod = 405,
  kConflict = 409,
  kTooLarge = 413,
  kWrongType = 415,
  kTooMany = 429,
  kFailure = 500,
  kStopping = 503,
};

/// Answers a request with that status. Any other UserError answers it as a bad request.
class Refusal : public UserError {
 public:
  Refusal(Status status, const std::string& message) : UserError(message), status_(status) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

struct Call {
  std::map<std::string, std::string> parameters;  ///< from the query string
  std::string body;

  /// A parameter, which is empty if it is missing.
  std::string text(const std::string& name) const;
  /// Throws a UserError unless the parameter is missing, or a whole number in that range.
  std::optional<int64_t> integer(const std::string& name, int64_t least, int64_t most) const;
  /// Throws a UserError unless the parameter is one of the two choices, and returns whether it is the `other` one.
  bool chooses(const std::string& name, std::string_view usual, std::string_view other) const;
};

struct Reply {
  std::string body, type;
  std::map<std::string, std::string> headers{};
};

Reply json_reply(const Json& value);

/// The reply that holds a file of that name.
Reply file_reply(std::string_view name, std::string bytes);

struct Route {
  /// Any thread may call it.
  std::function<Reply(const Call&)> answer;
  size_t most_bytes = 1 << 20;  ///< of a body
};

/// By method and by the path after the token, such as "GET api/model".
using Routes = std::map<std::string, Route>;

}  // namespace gan::explore
