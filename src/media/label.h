#pragma once

#include <string>

#include "media/picture.h"

namespace gan::media {

/// Prints a line of ASCII at the top left of an 8-bit picture, white on black, in a size that follows its width.
void draw_label(Picture& picture, std::string text);

}  // namespace gan::media
