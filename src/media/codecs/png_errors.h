#pragma once

#include <png.h>

#include "media/codecs/error_trap.h"

namespace gan::media {

/// libpng's handlers for reading and writing. The error pointer must be an ErrorTrap.
inline void on_png_error(png_structp png, const char* message) {
  static_cast<ErrorTrap*>(png_get_error_ptr(png))->spring(message);
}

inline void ignore_png_warning(png_structp /*png*/, const char* /*message*/) {}

}  // namespace gan::media
