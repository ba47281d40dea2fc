#include "media/label.h"

#include <stb/stb_easy_font.h>

#include <algorithm>
#include <span>

namespace gan::media {

namespace {

constexpr int kMargin = 2, kLineHeight = 12;

int width_of(std::string line) { return stb_easy_font_width(line.data()) + 2 * kMargin; }

/// Draws one line, `scale` times the font's own size, on a black ground.
void draw_line(Picture& picture, std::string text, int line_top, int scale) {
  const auto fill = [&](int left, int top, int right, int bottom, uint8_t level) {
    for (int y = top * scale; y < std::min(bottom * scale, picture.height); ++y) {
      for (int x = left * scale; x < std::min(right * scale, picture.width); ++x) {
        uint8_t* const pixel = picture.row(y) + x * picture.channels;
        std::fill_n(pixel, picture.channels, level);
        if (picture.has_alpha()) pixel[picture.channels - 1] = UINT8_MAX;
      }
    }
  };
  fill(0, line_top, width_of(text), line_top + kLineHeight, 0);

  // The font draws each letter as a few rectangles.
  struct Rectangle {
    struct {
      float x, y, z;
      uint32_t colour;
    } corners[4];
  };
  constexpr size_t kMostOfALetter = 16;
  std::vector<Rectangle> rectangles(kMostOfALetter * text.size());
  const std::span room(rectangles);
  const int count =
      stb_easy_font_print(kMargin, line_top + kMargin, text.data(), nullptr, room.data(), room.size_bytes());
  for (const auto& [corners] : room.first(count))
    fill(corners[0].x, corners[0].y, corners[2].x, corners[2].y, UINT8_MAX);
}

}  // namespace

void draw_label(Picture& picture, const std::vector<std::string>& phrases) {
  constexpr int kWidthForEachScale = 256;
  const int scale = 1 + picture.width / kWidthForEachScale;
  std::vector<std::string> lines;
  for (std::string phrase : phrases) {
    std::ranges::replace_if(phrase, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    if (!lines.empty() && scale * width_of(lines.back() + "  " + phrase) <= picture.width) {
      lines.back() += "  " + phrase;
    } else {
      lines.push_back(phrase);
    }
  }
  for (int line = 0; line < std::ssize(lines); ++line) draw_line(picture, lines[line], line * kLineHeight, scale);
}

}  // namespace gan::media
