// The pictures of tests/data/pictures.
#pragma once

#include "media/read_picture.h"
#include "tests/support/captured_log.h"
#include "tests/support/files.h"

namespace gan::media {

inline std::filesystem::path sample_path(const std::string& name) {
  return test::source_path("tests/data/pictures/" + name);
}

inline std::string bytes_of(const std::string& name) { return test::read_bytes(sample_path(name)); }

/// The bytes with the first `from` in them replaced. Throws std::out_of_range if there is none.
inline std::string replaced(std::string bytes, std::string_view from, std::string_view to) {
  return bytes.replace(bytes.find(from), from.size(), to);
}

struct Reading {
  Picture picture;
  std::string log;
};

inline Reading reading(std::string_view bytes, MetadataKept kept = MetadataKept::kBasic) {
  Reading result;
  result.log = test::captured_log([&] { result.picture = decode_picture(bytes, "photo", kept); });
  return result;
}

}  // namespace gan::media
