#pragma once

#include "base/files.h"
#include "media/encode_picture.h"

namespace gan::test {

/// Saves a Picture or a PictureView, as another program would: no rule for outputs applies.
void write_picture(const std::filesystem::path& path, const auto& picture, media::Format format,
                   std::string_view provenance = {}) {
  write_file(path, media::encode_picture(path, picture, format, provenance));
}

}  // namespace gan::test
