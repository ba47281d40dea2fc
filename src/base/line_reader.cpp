#include "base/line_reader.h"

#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/system_calls.h"
#include "base/text.h"

namespace gan {

/// Decodes bytes to UTF-8, in pieces of any size.
class LineReader::Decoder {
 public:
  /// Returns nullopt if they are UTF-16 that is not valid.
  std::optional<std::string> decode(std::string_view bytes, bool last) {
    held_ += bytes;
    if (!started_) {
      if (!last && (held_ == "\xFF" || held_ == "\xFE")) return "";
      started_ = true;
      if (held_.starts_with("\xFF\xFE") || held_.starts_with("\xFE\xFF")) {
        iconv_t opened = ::iconv_open("UTF-8", "UTF-16");
        if (reinterpret_cast<intptr_t>(opened) == -1) return std::nullopt;
        from_utf16_.reset(opened);
      }
    }
    if (!from_utf16_) return std::exchange(held_, "");

    std::string text(2 * held_.size(), '\0');
    char* from = held_.data();
    char* to = text.data();
    size_t unread = held_.size(), room = text.size();
    const bool stopped = ::iconv(from_utf16_.get(), &from, &unread, &to, &room) == SIZE_MAX;
    if (stopped && (errno != EINVAL || last)) return std::nullopt;
    held_.erase(0, held_.size() - unread);
    text.resize(text.size() - room);
    return text;
  }

 private:
  std::string held_;
  bool started_ = false;
  std::unique_ptr<void, int (*)(iconv_t)> from_utf16_{nullptr, ::iconv_close};
};

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      // Without O_NONBLOCK, opening a named pipe would wait for its writer.
      file_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
      decoder_(std::make_unique<Decoder>()) {
  if (file_.get() < 0) fail_on_file(name_, "read it", errno);
}

LineReader::~LineReader() = default;

std::optional<LineReader::Line> LineReader::next(bool wait) {
  while (whole_.empty()) {
    if (ended_ || interrupted() || (!read_more(wait) && !wait)) return std::nullopt;
  }
  Line line = std::move(whole_.front());
  whole_.pop_front();
  return line;
}

bool LineReader::read_more(bool wait) {
  constexpr int kMillisecondsBetweenLooks = 100;  // for an interrupt, which may reach another thread
  pollfd readable{file_.get(), POLLIN, 0};
  if (::poll(&readable, 1, wait ? kMillisecondsBetweenLooks : 0) <= 0) return false;
  std::array<char, 1 << 16> buffer;
  const ssize_t count = despite_signals([&] { return ::read(file_.get(), buffer.data(), buffer.size()); });
  if (count < 0 && errno == EAGAIN) return false;
  if (count < 0) fail_on_file(name_, "read it", errno);
  ended_ = count == 0;
  const std::optional<std::string> text = decoder_->decode({buffer.data(), static_cast<size_t>(count)}, ended_);
  if (!text) throw UserError(name_ + ": it starts as UTF-16, but cannot be read as that. Save it as UTF-8.");
  take(*text);
  if (ended_ && (current_.too_long || !current_.text.empty())) end_line();
  return true;
}

void LineReader::take(std::string_view text) {
  for (const char letter : text) {
    if (std::exchange(after_return_, letter == '\r') && letter == '\n') continue;
    if (letter == '\r' || letter == '\n') {
      end_line();
    } else if (current_.text.size() < kMostBytes) {
      current_.text += letter;
    } else {
      current_.too_long = true;
      ++passed_over_;
    }
  }
  if (passed_over_ > kMostBytesPassedOver) {
    throw UserError(concat(name_, ": line ", current_.number, " goes on for over ", kMostBytesPassedOver >> 20,
                           " MiB, so this is no text of settings or jobs. Check the path."));
  }
}

void LineReader::end_line() {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";  // Files that were joined have one in the middle.
  passed_over_ = 0;
  if (current_.too_long) current_.text = std::string();
  if (current_.text.starts_with(kMark)) current_.text.erase(0, kMark.size());
  whole_.push_back(std::exchange(current_, {current_.number + 1, "", false}));
}

}  // namespace gan
