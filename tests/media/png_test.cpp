#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <random>

#include "media/codecs/codecs.h"
#include "media/codecs/deflate.h"
#include "media/codecs/huffman.h"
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

TEST(Png, LibpngReadsBackEveryLayout) {
  for (int channels = 1; channels <= 4; ++channels) {
    for (const auto& [width, height] : {std::pair(1, 1), {301, 203}, {1100, 1000}, {1, 70}, {33, 1}}) {
      expect_round_trip(noise(width, height, channels));
    }
  }
}

/// Each row is the one above plus steps whose spread changes down the picture, so that the blocks need other codes. A
/// step is seldom large, which gives the longest codes and bytes that a sample misses.
test::Picture random_walk(std::mt19937& random) {
  const auto between = [&](int least, int most) { return std::uniform_int_distribution(least, most)(random); };
  test::Picture picture{between(1, 500), between(1, 500), between(1, 4), {}};
  const size_t row = static_cast<size_t>(picture.width) * picture.channels;
  std::geometric_distribution<int> step;
  for (size_t i = 0; i < row * picture.height; ++i) {
    if (i % 100000 == 0) step = std::geometric_distribution<int>(between(1, 40) / 100.0);
    picture.pixels.push_back((i < row ? 0 : picture.pixels[i - row]) + step(random));
  }
  return picture;
}

TEST(Png, LibpngReadsBackRandomPicturesFromBothCompressors) {
  std::mt19937 random(1);
  std::array<int, 2> with_repeats{};
  for (int i = 0; i < 60; ++i) {
    const test::Picture picture = random_walk(random);
    ++with_repeats.at(has_repeats(picture.pixels, picture.pixels.size() / picture.height) ? 1 : 0);
    expect_round_trip(picture);
  }
  EXPECT_THAT(with_repeats, testing::Each(testing::Gt(5)));
}

// The sample of a full block sees only the zeros, so the other bytes get the longest codes.
TEST(Huffman, StaysWithinItsBoundAndInflates) {
  for (const size_t size : {1, 3, 4, 5, 262143, 262144, 262145, 700001}) {
    std::vector<uint8_t> bytes(size), packed(huffman_bound(size)), inflated(size);
    for (size_t i = 0; i < size; ++i) bytes[i] = i % 1024 < 64 ? 0 : 1 + i % 255;
    const size_t used = huffman_blocks(bytes, packed.data());
    ASSERT_LE(used + sizeof(uint64_t), packed.size());
    z_stream stream{};
    stream.next_in = packed.data();
    stream.avail_in = used;
    stream.next_out = inflated.data();
    stream.avail_out = size;
    ASSERT_EQ(inflateInit2(&stream, -MAX_WBITS), Z_OK);
    EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END) << size;
    EXPECT_EQ(stream.avail_in, 0) << size;
    inflateEnd(&stream);
    EXPECT_TRUE(inflated == bytes) << size;
  }
}

TEST(Png, LibpngTakesTheOneChunkOfALargePictureOfNoise) { expect_round_trip(noise(2000, 1500, 3)); }

/// Commit e3e8437 wrote the Up filter's rows at libdeflate's level 1.
size_t released_size(const Picture& picture) {
  std::vector<uint8_t> rows;
  for (int y = 0; y < picture.height; ++y) {
    rows.push_back(2);
    for (size_t i = 0; i < picture.row_bytes(); ++i)
      rows.push_back(picture.row(y)[i] - (y > 0 ? picture.row(y - 1)[i] : 0));
  }
  std::vector<uint8_t> packed(compressed_bound(rows.size()));
  libdeflate_compressor* const compressor = libdeflate_alloc_compressor(1);
  const size_t size = libdeflate_zlib_compress(compressor, rows.data(), rows.size(), packed.data(), packed.size());
  libdeflate_free_compressor(compressor);
  return size;
}

TEST(Png, PhotosDecodedJpegsAndFlatArtStayNearTheReleasedSize) {
  const Picture photo =
      decode_png(test::read_bytes(test::source_path("tests/data/codeformer/geometry_working.png"))).picture;
  Picture poster = photo, with_margin = photo;
  for (uint8_t& sample : poster.samples) sample &= 0xC0;
  std::fill(with_margin.row(0), with_margin.row(photo.height / 2), 255);
  for (const Picture& picture : {photo, decode_jpeg(encode_jpeg(photo, {}, 95)).picture, poster, with_margin}) {
    EXPECT_LT(encode_png(picture, {}).size(), released_size(picture) * 1.15);
  }
}

TEST(Png, ALargePictureInBandsReadsBackAndStaysNearTheReleasedSize) {
  const Picture photo =
      decode_png(test::read_bytes(test::source_path("tests/data/codeformer/geometry_working.png"))).picture;
  const Picture jpeg = decode_jpeg(encode_jpeg(photo, {}, 95)).picture;
  Picture poster = photo;
  for (uint8_t& sample : poster.samples) sample &= 0xC0;
  for (const Picture& part : {jpeg, poster}) {
    Picture tall = part;
    for (; tall.samples.size() < kBandsFromBytes; tall.height += part.height) {
      tall.samples.insert(tall.samples.end(), part.samples.begin(), part.samples.end());
    }
    expect_round_trip({tall.width, tall.height, tall.channels, tall.samples});
    EXPECT_LT(encode_png(tall, {}).size(), released_size(tall) * 1.15);
  }
  expect_round_trip(noise(3001, 1999, 3));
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
