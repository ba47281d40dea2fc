#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "base/files.h"

namespace gan {

/// The lines of a text that a person or a script wrote, as they come. The text is UTF-8, or UTF-16 with a byte-order
/// mark, and its lines end in LF, CRLF or CR. Failures are UserErrors that name the file.
class LineReader {
 public:
  /// A longer line is passed over, and given as `too_long`.
  static constexpr size_t kMostBytes = 1 << 20;
  /// A line that goes on for longer than this may never end, as in /dev/zero, so the whole text is refused.
  static constexpr size_t kMostBytesPassedOver = 64 << 20;

  struct Line {
    int64_t number;    ///< from 1, as an editor counts
    std::string text;  ///< in UTF-8, without a byte-order mark or the line's end; empty if `too_long`
    bool too_long;
  };

  /// `path` may be a pipe, or "-" for standard input.
  explicit LineReader(const std::filesystem::path& path);
  ~LineReader();

  /// The path, or "standard input".
  const std::string& name() const { return name_; }

  /// With `wait`, nullopt means the end, or an interrupt. Without it, nullopt may also mean that no line is whole yet.
  std::optional<Line> next(bool wait = true);

 private:
  class Decoder;

  /// Takes in what has come, and returns whether anything had.
  bool read_more(bool wait);
  void take(std::string_view text);
  void end_line();

  std::string name_;
  Descriptor file_;
  std::unique_ptr<Decoder> decoder_;
  std::deque<Line> whole_;
  Line current_{1, "", false};
  size_t passed_over_ = 0;  ///< bytes of the current line
  bool after_return_ = false, ended_ = false;
};

}  // namespace gan
