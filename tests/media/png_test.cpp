#include <algorithm>
#include <random>
#include <thread>

#include "media/codecs/codecs.h"
#include "tests/support/files.h"
#include "tests/support/picture.h"

namespace gan::media {
namespace {

/// Noise does not compress, so it needs the largest buffers.
test::Picture noise(int width, int height, int channels) {
  test::Picture picture{width, height, channels, std::vector<uint8_t>(width * height * channels)};
  std::ranges::generate(picture.pixels, std::minstd_rand(width));
  return picture;
}

std::string encode(const test::Picture& picture) {
  return encode_png({picture.pixels.data(), picture.width, picture.height, picture.channels});
}

void expect_round_trip(const test::Picture& picture) {
  const test::TempDir folder;
  test::write_bytes(folder / "a.png", encode(picture));
  const test::Picture read = test::read_png(folder / "a.png");
  EXPECT_EQ(std::tie(read.width, read.height, read.channels),
            std::tie(picture.width, picture.height, picture.channels));
  EXPECT_TRUE(read.pixels == picture.pixels) << picture.width << "x" << picture.height << "x" << picture.channels;
}

TEST(Png, LibpngReadsBackEveryLayoutAsSizesGrowAndShrink) {
  for (int channels = 1; channels <= 4; ++channels) {
    for (const auto& [width, height] : {std::pair(1, 1), {301, 203}, {1100, 1000}, {1, 70}, {33, 1}}) {
      expect_round_trip(noise(width, height, channels));
    }
  }
}

TEST(Png, ThreadsDoNotShareBuffers) {
  std::vector<std::jthread> threads;
  for (int width = 200; width < 204; ++width) {
    threads.emplace_back([width] {
      for (int i = 0; i < 5; ++i) expect_round_trip(noise(width, 200, 3));
    });
  }
}

TEST(Png, AFileIsNotMuchLargerThanPillows) {
  const std::filesystem::path pillows = test::source_path("tests/data/demo/seed0.png");
  EXPECT_LT(encode(test::read_png(pillows)).size(), std::filesystem::file_size(pillows) * 3 / 2);
}

TEST(Png, RefusesImpossibleShapes) {
  EXPECT_THROW(encode_png({nullptr, 0, 1, 3}), std::invalid_argument);
  EXPECT_THROW(encode_png({nullptr, 1, 1, 5}), std::invalid_argument);
  EXPECT_THROW(encode_png({nullptr, 1 << 16, 1 << 16, 1}), std::invalid_argument);
}

TEST(Compare, GivesTheWorstLevelAndThePsnr) {
  const std::vector<uint8_t> a = {0, 10, 255, 7};
  const std::vector<uint8_t> b = {2, 10, 255, 7};
  EXPECT_EQ(test::compare(a, b).worst, 2);
  EXPECT_NEAR(test::compare(a, b).psnr, 48.13, 0.01);
}

}  // namespace
}  // namespace gan::media
