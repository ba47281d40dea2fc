// Reads and compares pictures, with a decoder that shares no code with our encoder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace gan::test {

struct Picture {
  int width, height, channels;
  std::vector<uint8_t> pixels;  ///< [height, width, channels]
};

/// The bytes of an 8-bit PNG without a palette, as stored. Throws std::runtime_error for anything else.
Picture read_png(const std::filesystem::path& path);

struct Difference {
  int worst;    ///< in levels
  double psnr;  ///< in dB; infinite for equal bytes
};

/// Throws std::invalid_argument if the sizes differ or are zero.
Difference compare(std::span<const uint8_t> a, std::span<const uint8_t> b);

}  // namespace gan::test
