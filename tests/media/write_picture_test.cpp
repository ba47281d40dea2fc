#include "media/encode_picture.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <thread>

#include "base/text.h"
#include "media/read_picture.h"
#include "tests/support/files.h"
#include "tests/support/picture.h"
#include "tests/support/write_picture.h"

namespace gan::media {
namespace {

using testing::ElementsAre;

constexpr Format kFormats[] = {Format::kPng, Format::kJpeg, Format::kWebp, Format::kTiff};

Picture noise(int width, int height, int channels, int depth) {
  Picture picture{width, height, channels, depth, std::vector<uint8_t>(width * height * channels * depth / 8)};
  std::ranges::generate(picture.samples, std::minstd_rand(width));
  return picture;
}

Picture row_of_16_bits(int channels, const std::vector<uint16_t>& values) {
  Picture picture = noise(static_cast<int>(values.size()) / channels, 1, channels, 16);
  std::memcpy(picture.samples.data(), values.data(), picture.samples.size());
  return picture;
}

/// The sample profile, relabelled, and too long for one segment of a JPEG.
std::string profile(std::string_view space) {
  std::string bytes = test::read_bytes(test::source_path("tests/data/pictures/rgb.icc"));
  bytes.resize(0x20000);
  return bytes.replace(0, 4, "\0\2\0\0", 4).replace(16, 4, space);
}

Picture round_trip(const Picture& picture, Format format) {
  const test::TempDir folder;
  const std::filesystem::path path = folder / concat("a", extension(format));
  test::write_picture(path, picture, format);
  return read_picture(path);
}

void expect_lossless(const Picture& picture, Format format) {
  const Picture read = round_trip(picture, format);
  EXPECT_EQ(std::tie(read.width, read.height, read.channels, read.depth),
            std::tie(picture.width, picture.height, picture.channels, picture.depth));
  EXPECT_TRUE(read.samples == picture.samples) << extension(format) << " " << picture.channels << "x" << picture.depth;
}

TEST(WritePicture, LosslessFormatsKeepEverySample) {
  for (int channels = 1; channels <= 4; ++channels) {
    for (const Format format : {Format::kPng, Format::kTiff}) {
      for (const int depth : {8, 16}) expect_lossless(noise(33, 7, channels, depth), format);
    }
    if (channels >= 3) expect_lossless(noise(33, 70, channels, 8), Format::kWebp);
  }
}

TEST(WritePicture, LargePicturesSpanChunksAndStrips) {
  for (const Format format : {Format::kPng, Format::kTiff}) {
    expect_lossless(noise(501, 403, 3, 16), format);
    expect_lossless(noise(1'100'000, 1, 1, 8), format);
  }
}

TEST(WritePicture, JpegKeepsColourAtFullResolution) {
  const Picture picture = noise(40, 24, 3, 8);  // Subsampling would smear it.
  EXPECT_GT(test::compare(round_trip(picture, Format::kJpeg).samples, picture.samples).psnr, 30);
}

TEST(WritePicture, EveryFormatKeepsTheMetadata) {
  Picture picture = noise(8, 8, 3, 8);
  for (const Metadata& metadata :
       {Metadata{profile("RGB "), Density{300, 1200}, "1987:06:05 04:03:02"}, Metadata{"", Density{63.5, 190.5}, ""},
        Metadata{"", std::nullopt, "2001:02:03 04:05:06"}, Metadata{}}) {
    picture.metadata = metadata;
    for (const Format format : kFormats) EXPECT_EQ(round_trip(picture, format).metadata, metadata) << extension(format);
  }
}

TEST(WritePicture, GrayKeepsItsProfileWhereItStaysGray) {
  Picture picture = noise(8, 8, 1, 16);
  picture.metadata.profile = profile("GRAY");
  for (const Format format : kFormats) {
    const Picture read = round_trip(picture, format);
    EXPECT_EQ(read.channels, format == Format::kWebp ? 3 : 1);
    EXPECT_EQ(read.metadata.profile.empty(), format == Format::kWebp);
  }
}

TEST(WritePicture, AProfileForOtherSamplesAndNonsenseAreLeftOut) {
  const test::TempDir folder;
  Picture picture = noise(8, 8, 3, 8);
  for (const Format format : kFormats) {
    picture.metadata = {};
    test::write_picture(folder / "plain", picture, format);
    picture.metadata = {profile("GRAY"), Density{0, -1}, "yesterday"};
    test::write_picture(folder / "tagged", picture, format);
    EXPECT_TRUE(test::read_bytes(folder / "tagged") == test::read_bytes(folder / "plain")) << extension(format);
  }
}

TEST(WritePicture, SixteenBitsAreRoundedWhereTheFormatHasEight) {
  EXPECT_THAT(round_trip(row_of_16_bits(4, {128, 129, 65535, 65406}), Format::kWebp).samples,
              ElementsAre(0, 1, 255, 254));
  EXPECT_THAT(round_trip(row_of_16_bits(2, {7 * 257, 0}), Format::kWebp).samples, ElementsAre(7, 7, 7, 0));
}

TEST(WritePicture, AlphaGoesOverWhiteWhereTheFormatHasNone) {
  EXPECT_THAT(round_trip({1, 1, 2, 8, {55, 51}}, Format::kJpeg).samples, ElementsAre(215));
  EXPECT_THAT(round_trip(row_of_16_bits(4, {0, 9000, 0, 0}), Format::kJpeg).samples, ElementsAre(255, 255, 255));
}

TEST(WritePicture, ASizeThatTheFormatCannotHoldNamesAnother) {
  const test::TempDir folder;
  for (const auto& [format, most] : {std::pair(Format::kJpeg, 65500), {Format::kWebp, 16383}}) {
    EXPECT_EQ(round_trip(noise(most, 1, 1, 8), format).width, most);
    EXPECT_THAT([&] { test::write_picture(folder / "wide", noise(most + 1, 1, 1, 8), format); },
                test::FailsWith("wide: ", concat(most), "--format png"));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(WritePicture, RefusesFieldsThatDisagree) {
  EXPECT_THROW(round_trip({}, Format::kPng), std::invalid_argument);
  EXPECT_THROW(round_trip({2, 2, 3, 8, {1, 2, 3}}, Format::kPng), std::invalid_argument);
}

TEST(WritePicture, ThreadsShareNothing) {
  std::vector<std::jthread> threads;
  for (int width = 60; width < 64; ++width) {
    threads.emplace_back([width] {
      for (int i = 0; i < 5; ++i) {
        for (const Format format : {Format::kPng, Format::kWebp, Format::kTiff}) {
          expect_lossless(noise(width, 50, 3, 8), format);
        }
      }
    });
  }
}

}  // namespace
}  // namespace gan::media
