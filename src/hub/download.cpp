#include "hub/download.h"

#include <algorithm>
#include <charconv>
#include <thread>

#include "base/files.h"
#include "base/log.h"
#include "base/mapped_file.h"
#include "base/progress.h"
#include "base/system.h"
#include "hub/http.h"

namespace gan::hub {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int kTries = 5;                 // attempts in a row that make no progress
constexpr int kTriesWithoutAnAnswer = 2;  // so that being offline is reported soon

constexpr int kWhole = 200, kPart = 206, kBeyondTheEnd = 416;

/// The count that follows the first `mark` in `text`, or that starts it.
std::optional<int64_t> count_in(std::string_view text, std::string_view mark = "") {
  const size_t found = text.find(mark);
  if (found == std::string_view::npos) return std::nullopt;
  text.remove_prefix(found + mark.size());
  int64_t count = 0;
  const bool valid = std::from_chars(text.begin(), text.end(), count).ec == std::errc() && count >= 0;
  return valid ? std::optional(count) : std::nullopt;
}

/// The validator for If-Range, which identifies this version of the file: a strong ETag, or else Last-Modified. Empty
/// if there is neither.
std::string validator_of(const Response& response) {
  const std::string tag = response.header("etag");
  return tag.empty() || tag.starts_with("W/") ? response.header("last-modified") : tag;
}

[[noreturn]] void refuse(const Response& response) {
  const int status = response.status;
  const std::string cause = concat("the server answered with status ", status);
  if (is_transient(status)) {
    constexpr int64_t kDay = 86400;
    throw Interruption(cause, true,
                       std::chrono::seconds(std::min(count_in(response.header("retry-after")).value_or(0), kDay)));
  }
  if (status == 404 || status == 410) throw DownloadError(cause, ": it has no such file. Check the address.");
  if (status == 401 || status == 403) throw DownloadError(cause, ": the file needs a login, or the link has expired.");
  throw DownloadError(cause, ". Check the address, and the proxy if there is one.");
}

/// Breaks a transfer off once all that is wanted of the file has come.
struct Enough : std::exception {};

/// A resumable download: the bytes received so far, and beside them the validator of the file that they come from.
class Download {
 public:
  Download(const fs::path& folder, const Settings& settings, std::optional<int64_t> first_bytes)
      : settings_(settings),
        wanted_(first_bytes.value_or(INT64_MAX)),
        file_(folder / "download.part"),
        validator_file_(folder / "validator") {
    if (identify_file(validator_file_)) validator_ = map_file(validator_file_).view;
  }

  const GrowingFile& file() const { return file_; }

  /// Makes one request for all the bytes that are still missing.
  void complete(const Url& url) {
    std::vector<std::string> headers;
    if (can_resume()) headers = {concat("Range: bytes=", file_.size(), "-"), "If-Range: " + validator_};
    std::optional<Progress> progress;
    Clock::time_point start;
    const auto begin = [&](const Response& response) {
      if (!accept(response)) return false;
      start = Clock::now();
      if (log::shows(log::Level::kInfo)) {
        progress.emplace(std::min(total_.value_or(0), wanted_), terminal_columns(stderr), Progress::Unit::kBytes,
                         file_.size());
      }
      return true;
    };
    const auto receive = [&](std::string_view bytes) {
      check_size(file_.size() + std::ssize(bytes));
      file_.append(bytes.substr(0, wanted_ - file_.size()));
      if (file_.size() == wanted_) throw Enough();
      if (progress) progress->update(file_.size(), std::chrono::duration<double>(Clock::now() - start).count());
    };
    try {
      get(url, headers, settings_, {begin, receive});
    } catch (const Enough&) {
      return;
    }
    if (total_ && file_.size() < *total_) throw Interruption("the server sent only a part of the file", true);
  }

 private:
  bool can_resume() const { return file_.size() > 0 && !validator_.empty(); }

  /// Readies the file for the response's body, and returns whether the body is needed.
  bool accept(const Response& response) {
    if (response.status == kWhole) {
      start_over(validator_of(response));
      total_ = count_in(response.header("content-length"));
    } else if (can_resume() && (response.status == kPart || response.status == kBeyondTheEnd)) {
      require_continuation(response);
      if (response.status == kBeyondTheEnd) return false;
      log::info(concat("Resuming at ", megabytes(file_.size()), " MB."));
    } else {
      refuse(response);
    }
    check_size(total_.value_or(0));
    return true;
  }

  /// Checks the answer to a Range request: a 206 must start where our bytes end, and a 416 must mean that we have them
  /// all.
  void require_continuation(const Response& response) {
    const std::string range = response.header("content-range");  // "bytes 5-9/10" or "bytes */10"
    total_ = count_in(range, "/");
    const std::optional<int64_t> joint = response.status == kPart ? count_in(range, " ") : total_;
    const std::string validator = response.status == kPart ? validator_of(response) : "";
    if (joint == file_.size() && (validator.empty() || validator == validator_)) return;
    start_over("");
    throw Interruption("the server cannot go on from where the download stopped", true);
  }

  void start_over(std::string validator) {
    file_.clear();
    validator_ = std::move(validator);
    write_file(validator_file_, validator_);
  }

  void check_size(int64_t bytes) {
    if (bytes <= settings_.most_bytes) return;
    start_over("");
    throw DownloadError("the file is beyond the limit of ", static_cast<double>(settings_.most_bytes) / (1 << 30),
                        " GiB for a checkpoint. Check the address.");
  }

  const Settings& settings_;
  int64_t wanted_;
  GrowingFile file_;
  fs::path validator_file_;
  std::string validator_;
  std::optional<int64_t> total_;
};

}  // namespace

fs::path download(const Url& url, const fs::path& folder, const Settings& settings,
                  std::optional<int64_t> first_bytes) {
  using std::chrono::milliseconds;
  Download state(folder, settings, first_bytes);
  int64_t furthest = state.file().size();
  bool answered = false;
  for (int tries = 1;; ++tries) {
    try {
      state.complete(url);
      return state.file().path();
    } catch (const Interruption& interruption) {
      answered = answered || interruption.answered;
      if (state.file().size() > furthest) {
        furthest = state.file().size();
        tries = 1;
      }
      if (tries >= (answered ? kTries : kTriesWithoutAnAnswer)) {
        throw DownloadError("the download failed: ", interruption.what(), ". ",
                            answered ? "Try again later." : "Check the network, and https_proxy if you need a proxy.");
      }
      const milliseconds pause =
          std::min(std::max<milliseconds>(settings.first_pause * (1 << (tries - 1)), interruption.retry_after),
                   settings.longest_pause);
      log::info(
          concat("Trying again in ", std::chrono::duration<double>(pause).count(), " s: ", interruption.what(), "."));
      std::this_thread::sleep_for(pause);
    }
  }
}

}  // namespace gan::hub
