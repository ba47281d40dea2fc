#include "explore/http.h"

#include <charconv>
#include <filesystem>

#include "base/text.h"

namespace gan::explore {

std::string Call::text(const std::string& name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

std::optional<int64_t> Call::integer(const std::string& name, int64_t least, int64_t most) const {
  if (!parameters.contains(name)) return std::nullopt;
  const std::string& given = parameters.at(name);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), value);
  if (error == std::errc() && end == given.data() + given.size() && value >= least && value <= most) return value;
  throw UserError(concat(name, ": '", given, "' is not a whole number from ", least, " to ", most, "."));
}

bool Call::chooses(const std::string& name, std::string_view usual, std::string_view other) const {
  const std::string given = text(name);
  if (given.empty() || given == usual || given == other) return given == other;
  throw UserError(concat(name, ": '", given, "' is not one of ", usual, ", ", other, "."));
}

Reply json_reply(const Json& value) {
  return {value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace), "application/json"};
}

Reply file_reply(std::string_view name, std::string bytes) {
  static const std::map<std::string, std::string> types = {{".html", "text/html; charset=utf-8"},
                                                           {".css", "text/css; charset=utf-8"},
                                                           {".js", "text/javascript; charset=utf-8"},
                                                           {".svg", "image/svg+xml"},
                                                           {".png", "image/png"},
                                                           {".jpg", "image/jpeg"},
                                                           {".webp", "image/webp"},
                                                           {".npz", "application/octet-stream"}};
  return {std::move(bytes), types.at(std::filesystem::path(name).extension())};
}

}  // namespace gan::explore
