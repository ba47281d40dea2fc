// Phones' formats, colour spaces other than RGB, and files that lack their ends.
#include <numeric>

#include "base/text.h"
#include "media/codecs/integers.h"
#include "media/codecs/samples.h"
#include "tests/media/samples.h"
#include "tests/support/picture.h"

namespace gan::media {
namespace {

using std::string_literals::operator""s;
using test::FailsWith;
using testing::HasSubstr;

Picture picture_of(const std::string& name) { return reading(bytes_of(name)).picture; }

/// The largest difference in 8-bit levels, between pictures that must have one shape.
int levels_apart(const Picture& a, const Picture& b) {
  EXPECT_EQ(std::tie(a.width, a.height, a.channels), std::tie(b.width, b.height, b.channels));
  return test::compare(in_channels(a, a.channels).samples, in_channels(b, b.channels).samples).worst;
}

Picture top_rows(Picture picture, int rows) {
  picture.height = rows;
  picture.samples.resize(rows * picture.row_bytes());
  return picture;
}

std::string without_last(const std::string& bytes, size_t count) { return bytes.substr(0, bytes.size() - count); }

TEST(Heif, APhonesPhotoIsRead) {
  const Picture read = picture_of("photo-format/input.heic"), expected = picture_of("photo-format/expected.png");
  ASSERT_EQ(read.samples.size(), expected.samples.size());
  const int sum = std::transform_reduce(read.samples.begin(), read.samples.end(), expected.samples.begin(), 0,
                                        std::plus(), [](int a, int b) { return std::abs(a - b); });
  EXPECT_LT(sum, 3 * read.samples.size());
}

TEST(Heif, KeepsAlphaDepthAndGrayAndIsTurnedOnce) {
  const Picture rgba = picture_of("rgba.png");
  const std::tuple<const char*, Picture, int> cases[] = {
      {"tagged.heic", upright(rgba, 6), 8},  // Its EXIF repeats the turn.
      {"alpha10.avif", upright(rgba, 5), 16},
      {"gray.avif", picture_of("gray.png"), 8},
      {"grid.avif", picture_of("wide.png"), 8}};
  for (const auto& [name, expected, depth] : cases) {
    const auto [read, log] = reading(bytes_of(name));
    EXPECT_LE(levels_apart(read, expected), 3) << name;
    EXPECT_EQ(read.depth, depth) << name;
    EXPECT_EQ(log, "") << name;
  }
  EXPECT_LE(levels_apart(picture_of("premultiplied12.avif"), rgba), 3);
}

TEST(Heif, KeepsItsProfileOrIsGivenOneForItsPrimaries) {
  EXPECT_EQ(picture_of("tagged.heic").metadata,
            (Metadata{bytes_of("rgb.icc"), Density{600, 300}, "1987:06:05 04:03:02"}));
  EXPECT_EQ(picture_of("grid.avif").metadata, Metadata{});
  const Picture wide_gamut = picture_of("p3.avif");
  EXPECT_LE(levels_apart(wide_gamut, picture_of("rgba.png")), 2);
  const std::string& profile = wide_gamut.metadata.profile;
  const size_t red = integer_at(profile, profile.find("rXYZ") + 4, 4, ByteOrder::kBig);
  EXPECT_NEAR(integer_at(profile, red + 8, 4, ByteOrder::kBig) / 65536.0, 0.5151, 0.0002);  // sRGB has 0.4361.
  EXPECT_EQ(integer_at(profile, 24, 2, ByteOrder::kBig), 2000) << "the year must not be today's";
}

TEST(Heif, HdrIsToneMapped) {
  const auto [read, log] = reading(bytes_of("pq.avif"));
  EXPECT_THAT(log, HasSubstr("photo: this picture is HDR"));
  const Picture signal = picture_of("gray.png"), light = in_channels(read, 1);
  const auto light_at = [&](int level) {
    return light.samples.at(std::ranges::find(signal.samples, level) - signal.samples.begin());
  };
  // The signal 100 / 255 is 29.9 cd/m², which is 0.147 of paper white and level 107 of sRGB.
  EXPECT_NEAR(light_at(100), 107, 1);
  EXPECT_GT(light_at(231), light_at(200));
}

TEST(Heif, MetadataMayAlsoBelongToAnHdrVersionAsInIos18) {
  // The first reference gets two more targets, which are unknown items. A brand goes, so that offsets stay right.
  std::string bytes = bytes_of("scan.avif");
  const auto grow = [&](std::string_view box, int more) {
    const size_t at = bytes.find(box) - 4;
    bytes.replace(at, 4, big_endian(integer_at(bytes, at, 4, ByteOrder::kBig) + more, 4));
  };
  const size_t count = bytes.find("cdsc") + 6;
  bytes.replace(count, 2, "\0\3\0\x62\0\x63"s);
  grow("cdsc", 4);
  grow("iref", 4);
  grow("meta", 4);
  bytes = replaced(bytes, "miaf", "");
  grow("ftyp", -4);
  const Picture read = reading(bytes, MetadataKept::kAll).picture;
  EXPECT_EQ(read.samples, picture_of("scan.avif").samples);
  EXPECT_THAT(read.metadata.exif, HasSubstr("Boxcamera"));
  EXPECT_THAT(read.metadata.xmp, HasSubstr("Bride"));
}

TEST(Heif, IsRefusedWhenCutShortOrTooLarge) {
  for (const char* name : {"tagged.heic", "grid.avif"}) {
    const std::string bytes = bytes_of(name);
    for (const size_t lost : {size_t{1}, bytes.size() / 2, bytes.size() - 40}) {
      EXPECT_THAT([&] { reading(without_last(bytes, lost)); }, FailsWith("photo: ", "cut short")) << name << lost;
    }
  }
  const auto with_side = [](uint32_t side) {
    std::string bytes = bytes_of("gray.avif");
    return bytes.replace(bytes.find("ispe") + 8, 8, big_endian(side, 4) + big_endian(side, 4));
  };
  for (const uint32_t side : {16000, 40000})
    EXPECT_THAT([&] { reading(with_side(side)); }, FailsWith("250 megapixels"));
}

TEST(Heif, OfAnAnimationTheFirstPictureIsRead) {
  const auto [read, log] = reading(bytes_of("animated.avif"));
  EXPECT_LE(levels_apart(in_channels(read, 1), picture_of("gray.png")), 1);
  EXPECT_THAT(log, HasSubstr("this AVIF is animated"));
}

TEST(Gif, WhatAFrameLeavesOfTheCanvasIsTransparent) {
  const Picture read = reading(bytes_of("plain.gif").replace(6, 1, "\x16")).picture;
  ASSERT_EQ(std::tie(read.width, read.channels), std::tuple(22, 4));
  EXPECT_TRUE(std::ranges::equal(std::span(read.row(0), 3), std::span(picture_of("plain.gif").row(0), 3)));
  EXPECT_EQ(read.row(0)[4 * 20 + 3], 255);
  EXPECT_EQ(read.row(0)[4 * 21 + 3], 0);
}

TEST(Gif, AFrameWithTooFewPixelsIsRefused) {
  const std::string taller = replaced(bytes_of("plain.gif"), ",\0\0\0\0\x15\0\x12"s, ",\0\0\0\0\x15\0\x13"s);
  EXPECT_THAT([&] { reading(taller); }, FailsWith("pixels are missing"));
}

TEST(ColourSpace, LabHasNoCast) {
  EXPECT_LE(levels_apart(picture_of("lab-tiff-cast/input.tif"), picture_of("lab-tiff-cast/expected.png")), 1);
  const Picture expected = picture_of("lab.png");
  for (const char* name : {"lab16.tif", "icc_lab.tif"}) EXPECT_LE(levels_apart(picture_of(name), expected), 1) << name;
  EXPECT_EQ(picture_of("lab16.tif").depth, 16);
  Picture opaque = expected;
  for (size_t i = 3; i < opaque.samples.size(); i += 4) opaque.samples[i] = 255;
  EXPECT_LE(levels_apart(in_channels(picture_of("lab.tif"), 4), opaque), 1);
}

TEST(ColourSpace, CmykGoesThroughItsProfile) {
  for (const std::string name : {"inks.jpg", "inks.tif"}) {
    const Picture read = picture_of(name);
    EXPECT_LE(levels_apart(read, picture_of(name + ".png")), 3) << name;
    EXPECT_EQ(read.metadata.profile, "");
  }
  EXPECT_GT(levels_apart(picture_of("inks.tif"), picture_of("cmyk.tif")), 30) << "the same inks, with no profile";
}

TEST(Heif, ColoursWithAnUnknownCodeAreLeftAsTheyAre) {
  std::string bytes = bytes_of("p3.avif");
  bytes[bytes.find("nclx") + 5] = 99;  // the primaries
  EXPECT_LE(levels_apart(reading(bytes).picture, picture_of("p3.avif")), 1);
}

TEST(MissingEnd, APanoramaWithNoEndMarkerIsRead) {
  const auto [read, log] = reading(bytes_of("jpeg-no-end-marker/input.jpg"));
  EXPECT_LE(levels_apart(read, picture_of("jpeg-no-end-marker/expected.png")), 1);
  EXPECT_THAT(log, HasSubstr("photo: this JPEG has no end marker"));
}

TEST(MissingEnd, AnythingMayStandInPlaceOfTheEnd) {
  for (const auto& [name, end_bytes] : {std::pair("baseline.jpg", 2),
                                        {"tall_progressive.jpg", 2},
                                        {"tall_restarts.jpg", 2},
                                        {"rgba.png", 12},
                                        {"interlaced16.png", 12},
                                        {"rgba.png", 18}}) {
    for (const std::string& trailer : {""s, std::string(600, '\0'), "\0\0\xFF\xD8\xFF\x11 SEFT"s}) {
      if (end_bytes > 12 && !trailer.empty()) continue;  // A PNG's checksum would then be wrong, and not missing.
      const auto [read, log] = reading(without_last(bytes_of(name), end_bytes) + trailer);
      EXPECT_EQ(read.samples, picture_of(name).samples) << name << " " << trailer.size();
      EXPECT_THAT(log, HasSubstr("has no end marker")) << name << " " << trailer.size();
    }
  }
}

TEST(MissingEnd, AJpegMayLackItsLastBytes) {
  const auto [read, log] = reading(bytes_of("jpeg-short-tail/input.jpg"));
  EXPECT_LE(levels_apart(top_rows(read, 224), top_rows(picture_of("jpeg-short-tail/expected.png"), 224)), 1);
  EXPECT_THAT(log, HasSubstr("its last 16 rows"));
  for (const char* name : {"tall_progressive.jpg", "tall_restarts.jpg"}) {
    const Reading cut = reading(without_last(bytes_of(name), 8));
    EXPECT_EQ(top_rows(cut.picture, 96).samples, top_rows(picture_of(name), 96).samples) << name;
    EXPECT_THAT(cut.log, HasSubstr("lacks its last bytes")) << name;
  }
}

TEST(MissingEnd, APngsTextThatIsLongerThanTheFileIsDamage) {
  constexpr size_t kAfterHeader = 33;
  const std::string bytes = bytes_of("rgba.png").insert(kAfterHeader, "\x7F\xFF\xFF\xF0tEXt");
  EXPECT_THAT([&] { reading(bytes); }, test::FailsWith("photo: this PNG is cut short or damaged"));
}

TEST(MissingEnd, APngMayLackItsLastRow) {
  const std::string name = "jpeg-short-tail/expected.png";
  const auto [read, log] = reading(without_last(bytes_of(name), 100));
  EXPECT_EQ(top_rows(read, 239).samples, top_rows(picture_of(name), 239).samples);
  EXPECT_THAT(log, HasSubstr("its last 1 row"));
}

TEST(MissingEnd, AFileThatLacksARealPartIsRefusedEvenIfZerosFillIt) {
  for (const char* name : {"jpeg-short-tail/input.jpg", "jpeg-short-tail/expected.png", "tall_progressive.jpg",
                           "tall_restarts.jpg", "interlaced16.png"}) {
    const std::string bytes = bytes_of(name), cut = without_last(bytes, bytes.size() / 5);
    EXPECT_THAT([&] { reading(cut); }, FailsWith("cut short")) << name;
    EXPECT_THAT([&] { reading(cut + std::string(20000, '\0')); }, FailsWith("cut short")) << name;
  }
}

}  // namespace
}  // namespace gan::media
