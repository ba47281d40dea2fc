#include "media/y4m_writer.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace gan::media {
namespace {

/// The simplest fraction that gives the rate, such as "30000:1001".
std::string as_ratio(double rate) {
  constexpr int kLargestDenominator = 1'000'000;
  int below = 1;
  while (below < kLargestDenominator && std::abs(rate * below - std::round(rate * below)) > 1e-7) ++below;
  return concat(std::llround(rate * below), ":", below);
}

}  // namespace

Y4mWriter::Y4mWriter(std::ostream& out, int width, int height, double frames_a_second)
    : out_(out), planes_{.width = width, .height = height, .half_height = true, .depth = 8, .bt601 = true} {
  out << "YUV4MPEG2 W" << width << " H" << height << " F" << as_ratio(frames_a_second)
      << " Ip A1:1 C420mpeg2 XCOLORRANGE=LIMITED\n";
}

void Y4mWriter::write_planes(std::string_view bytes) {
  if (out_ << "FRAME\n" << bytes << std::flush) return;
  throw UserError("standard output: it takes no more frames. Check the program that reads it, or the free space.");
}

}  // namespace gan::media
