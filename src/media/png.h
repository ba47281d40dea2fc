#pragma once

#include <string>

#include "media/picture.h"

namespace gan::media {

/// The bytes of a PNG file, compressed for speed. Any thread may call it.
std::string encode_png(const PictureView& picture);

}  // namespace gan::media
