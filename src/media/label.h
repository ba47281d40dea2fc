#pragma once

#include <string>
#include <vector>

#include "media/picture.h"

namespace gan::media {

/// Prints phrases of ASCII at the top left of an 8-bit picture, white on black, in a size that follows its width. A
/// phrase that does not fit on a line starts the next.
void draw_label(Picture& picture, const std::vector<std::string>& phrases);

}  // namespace gan::media
