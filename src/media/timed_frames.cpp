#include "media/timed_frames.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "media/codecs/integers.h"

namespace gan::media {
namespace {

using namespace std::string_view_literals;

// The identifiers of Matroska's elements.
constexpr std::string_view kEbml = "\x1A\x45\xDF\xA3", kDocType = "\x42\x82", kSegment = "\x18\x53\x80\x67";
constexpr std::string_view kInfo = "\x15\x49\xA9\x66", kTimestampScale = "\x2A\xD7\xB1";
constexpr std::string_view kTracks = "\x16\x54\xAE\x6B", kTrackEntry = "\xAE", kTrackNumber = "\xD7";
constexpr std::string_view kTrackType = "\x83", kCodecId = "\x86", kDefaultDuration = "\x23\xE3\x83";
constexpr std::string_view kVideo = "\xE0", kPixelWidth = "\xB0", kPixelHeight = "\xBA", kFourCc = "\x2E\xB5\x24";
constexpr std::string_view kCluster = "\x1F\x43\xB6\x75", kTimestamp = "\xE7", kSimpleBlock = "\xA3";

std::string eight_bytes(uint64_t number) { return big_endian(number >> 32, 4) + big_endian(number, 4); }

/// An element that holds `content`, and then `more` bytes that the caller sends after it.
std::string element(std::string_view id, std::string_view content, size_t more = 0) {
  constexpr uint64_t kEightByteSize = uint64_t{1} << 56;
  return std::string(id).append(eight_bytes(kEightByteSize | (content.size() + more))).append(content);
}

std::string element(std::string_view id, uint64_t number) { return element(id, eight_bytes(number)); }

}  // namespace

TimedFrames::TimedFrames(int width, int height, int channels, double frames_a_second, double ticks_a_second)
    : frame_bytes_(static_cast<size_t>(width) * height * channels), ticks_a_second_(ticks_a_second) {
  constexpr std::array kPixelFormats = {"Y800"sv, "Y2\0\x08"sv, "RGB\x18"sv, "RGBA"sv};
  constexpr std::string_view kUnknownSize = "\xFF";
  constexpr int kNanosecondsInMicrosecond = 1000;
  const std::string picture =
      element(kPixelWidth, width) + element(kPixelHeight, height) + element(kFourCc, kPixelFormats.at(channels - 1));
  const std::string track = element(kTrackNumber, 1) + element(kTrackType, 1) + element(kCodecId, "V_UNCOMPRESSED") +
                            element(kDefaultDuration, std::llround(1e9 / frames_a_second)) + element(kVideo, picture);
  stream_header_ = element(kEbml, element(kDocType, "matroska")).append(kSegment).append(kUnknownSize) +
                   element(kInfo, element(kTimestampScale, kNanosecondsInMicrosecond)) +
                   element(kTracks, element(kTrackEntry, track));
}

std::string TimedFrames::header(double seconds) {
  constexpr std::string_view kKeyframeOfTrackOne = "\x81\0\0\x80"sv;
  last_tick_ = std::max(std::round(seconds * ticks_a_second_), last_tick_ + 1);
  const std::string cluster = element(kTimestamp, std::llround(last_tick_ / ticks_a_second_ * 1e6)) +
                              element(kSimpleBlock, kKeyframeOfTrackOne, frame_bytes_);
  return std::exchange(stream_header_, {}) + element(kCluster, cluster, frame_bytes_);
}

}  // namespace gan::media
