#pragma once

#include <cstdio>  // jpeglib.h needs FILE.

// clang-format off: jerror.h reads jpeglib.h's settings.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "media/codecs/error_trap.h"

namespace gan::media {

/// The markers of the segments for EXIF and XMP, for the ICC profile, and for IPTC.
inline constexpr int kApp1 = JPEG_APP0 + 1, kApp2 = JPEG_APP0 + 2, kApp13 = JPEG_APP0 + 13;
enum JfifUnit : uint8_t { kJfifInch = 1, kJfifCentimetre = 2 };

/// libjpeg's handlers for reading and writing. They print nothing, and an error springs the trap.
struct JpegErrors : jpeg_error_mgr {
  JpegErrors() {
    jpeg_std_error(this);
    error_exit = stop;
    emit_message = [](j_common_ptr, int) {};
  }

  static void stop(j_common_ptr info) {
    char message[JMSG_LENGTH_MAX];
    info->err->format_message(info, message);
    static_cast<JpegErrors*>(info->err)->trap.spring(message);
  }

  ErrorTrap trap;
};

}  // namespace gan::media
