#include "media/label.h"

#include <stb/stb_easy_font.h>

#include <algorithm>
#include <span>

namespace gan::media {

void draw_label(Picture& picture, std::string text) {
  constexpr int kMargin = 2, kWidthForEachScale = 128;
  const int scale = std::max(1, picture.width / kWidthForEachScale);
  const auto fill = [&](int left, int top, int right, int bottom, uint8_t level) {
    for (int y = top * scale; y < std::min(bottom * scale, picture.height); ++y) {
      for (int x = left * scale; x < std::min(right * scale, picture.width); ++x) {
        uint8_t* const pixel = picture.row(y) + x * picture.channels;
        std::fill_n(pixel, picture.channels, level);
        if (picture.has_alpha()) pixel[picture.channels - 1] = UINT8_MAX;
      }
    }
  };
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  fill(0, 0, stb_easy_font_width(text.data()) + 2 * kMargin, stb_easy_font_height(text.data()), 0);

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
  const int count = stb_easy_font_print(kMargin, kMargin, text.data(), nullptr, room.data(), room.size_bytes());
  for (const auto& [corners] : room.first(count))
    fill(corners[0].x, corners[0].y, corners[2].x, corners[2].y, UINT8_MAX);
}

}  // namespace gan::media
