#pragma once

#include <filesystem>
#include <mutex>

#include "explore/http.h"

namespace gan::explore {

/// An ordered list in a JSON file. Each entry has the name of its saved `latent`, and the jobs `line` that it came
/// from. Every call reads the file anew and gives the list as it then is, so several pages can share it. A file that
/// cannot be read is a Refusal, and is never replaced. Any thread may use an object.
class Favourites {
 public:
  explicit Favourites(std::filesystem::path file) : file_(std::move(file)) {}

  Json list() const;
  /// Puts it last, unless the list has that latent already.
  Json add(const std::string& latent, const Json& line);
  Json remove(const std::string& latent);
  Json move(const std::string& latent, int64_t place);

  static constexpr int64_t kMost = 500;
  static constexpr size_t kLongestLine = 32 << 10;

 private:
  Json read() const;
  Json write(const Json& entries) const;

  std::filesystem::path file_;
  mutable std::mutex mutex_;
};

}  // namespace gan::explore
