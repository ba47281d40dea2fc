#include "media/read_picture.h"

#include <fstream>
#include <iomanip>
#include <random>

#include "base/text.h"
#include "media/file_kind.h"
#include "tests/media/samples.h"

namespace gan::media {
namespace {

namespace fs = std::filesystem;
using std::string_literals::operator""s;
using test::FailsWith;

/// A table's rows, by their first word. make_samples.py writes them.
std::vector<std::pair<std::string, std::string>> table(const std::string& name) {
  std::vector<std::pair<std::string, std::string>> rows;
  std::ifstream in(sample_path(name));
  for (std::string file, rest; std::getline(in >> file >> std::ws, rest);) rows.emplace_back(file, rest);
  return rows;
}

std::string summary(const Picture& picture) {
  uint32_t hash = 0x811C9DC5;
  for (const uint8_t byte : picture.samples) hash = (hash ^ byte) * 0x01000193;
  return concat(picture.width, " ", picture.height, " ", picture.channels, " ", picture.depth, " ", std::hex,
                std::setfill('0'), std::setw(8), hash);
}

/// As Pillow reduces 16 bits.
Picture high_bytes(Picture picture) {
  if (picture.depth == 8) return picture;
  for (size_t i = 0; i < picture.samples.size() / 2; ++i) picture.samples[i] = picture.samples[2 * i + 1];
  picture.samples.resize(picture.samples.size() / 2);
  picture.depth = 8;
  return picture;
}

class ReadPicture : public testing::Test {
 protected:
  Picture read(std::string_view bytes, const std::string& name = "photo.jpg") const {
    fs::remove(folder / name);  // Some file systems wait for the disk when a file is overwritten.
    test::write_bytes(folder / name, bytes);
    return read_picture(folder / name);
  }

  /// Nothing if it is refused, which must be by name.
  std::optional<Picture> try_to_read(std::string_view bytes) const {
    try {
      return read(bytes);
    } catch (const UserError& error) {
      EXPECT_THAT(error.what(), testing::StartsWith((folder / "photo.jpg: ").string()));
      return std::nullopt;
    }
  }

  test::TempDir folder;
};

TEST_F(ReadPicture, SamplesFromOtherProgramsReadExactlyWhateverTheirNames) {
  ASSERT_GT(table("samples.txt").size(), 40);
  const std::string log = test::captured_log([&] {
    for (const auto& [name, expected] : table("samples.txt"))
      EXPECT_EQ(summary(read(bytes_of(name))), expected) << name;
  });
  EXPECT_THAT(split(log, '\n'),
              testing::ElementsAre(testing::HasSubstr("photo.jpg: this GIF is animated"),
                                   testing::HasSubstr("photo.jpg: this PNG is animated"),
                                   testing::HasSubstr("photo.jpg: this picture's CMYK profile is damaged"),
                                   testing::HasSubstr("photo.jpg: this TIFF has several pages"), ""));
}

TEST_F(ReadPicture, OtherPeoplesFilesReadAsInPillow) {
  GAN_SKIP_WITHOUT_SHARED();
  const fs::path formats = test::shared_path("real/formats");
  ASSERT_EQ(table("shared.txt").size(), 177);
  for (const auto& [name, expected] : table("shared.txt")) {
    EXPECT_EQ(summary(high_bytes(read_picture(formats / name))), expected) << name;
  }
  EXPECT_THAT([&] { read_picture(formats / "jpeg/12bit.jpg"); }, FailsWith("12bit.jpg: this is a 12-bit JPEG"));
  EXPECT_GT(read_picture(formats / "jpeg/progressive_big_icc.jpg").metadata.profile.size(), 65535);
}

TEST_F(ReadPicture, KeepsTheProfileAndTheDateTakenAndTurnsTheDensity) {
  const Metadata expected{bytes_of("rgb.icc"), Density{600, 300}, "1987:06:05 04:03:02"};
  for (const char* name : {"tagged.jpg", "tagged.png", "tagged.webp", "tagged.tif"}) {
    EXPECT_EQ(read_picture(sample_path(name)).metadata, expected) << name;
  }
  EXPECT_EQ(read_picture(sample_path("rgb.bmp")).metadata.density, (Density{300, 600}));
}

TEST_F(ReadPicture, InventsNoMetadataAndDropsAProfileForInks) {
  for (const char* name : {"baseline.jpg", "cmyk.jpg", "palette.png", "lossy.webp", "rgb.tif", "os2.bmp"}) {
    EXPECT_EQ(reading(bytes_of(name)).picture.metadata, Metadata{}) << name;
  }
}

TEST_F(ReadPicture, NamesWhatItCannotRead) {
  std::string twelve_bits = bytes_of("baseline.jpg");
  twelve_bits[twelve_bits.find("\xFF\xC0") + 4] = 12;
  const std::pair<std::string, const char*> cases[] = {
      {"", "is empty"},
      {"\n<!DOCTYPE html><html><svg>", "a web page"},
      {"<?xml version='1.0'?><svg>", "an SVG drawing"},
      {"version https://git-lfs.github.com/spec/v1", "git lfs pull"},
      {"\0\0\0\30ftypisom"s, "a video"},
      {"\xFF\x0A", "JPEG XL"},
      {"\0\0\0\14jP  \r\n"s, "JPEG 2000"},
      {"8BPS", "Photoshop"},
      {"%PDF-1.7", "a PDF"},
      {"BMW service notes, 1987", "not a JPEG, PNG, WebP, TIFF, BMP, HEIC, AVIF or GIF"},
      {twelve_bits, "a 12-bit JPEG"},
      {bytes_of("animated.webp"), "an animated WebP"},
      {bytes_of("float.tif"), "a floating-point TIFF"},
  };
  for (const auto& [bytes, cause] : cases) EXPECT_THAT([&] { read(bytes); }, FailsWith("photo.jpg: ", cause));
  EXPECT_THAT([&] { read(bytes_of("rgb.tif"), "DSC_1.NEF"); }, FailsWith("DSC_1.NEF: this is a camera's raw file"));
  EXPECT_THAT([&] { read_picture(folder / "absent.png"); }, FailsWith("absent.png: cannot read it"));
}

TEST_F(ReadPicture, RefusesTooManyPixelsFromTheHeader) {
  const auto patched = [](const char* name, std::string_view after, size_t offset, const std::string& size) {
    std::string bytes = bytes_of(name);
    return bytes.replace(bytes.find(after) + offset, size.size(), size);
  };
  // 16000 is 0x3E80. The PNG's last four bytes are its header's checksum.
  for (const std::string& bytes : {
           patched("baseline.jpg", "\xFF\xC0", 5, "\x3E\x80\x3E\x80"),
           patched("orientation2.png", "IHDR", 4, "\0\0\x3E\x80\0\0\x3E\x80\x08\x02\0\0\0\xCE\x1C\x48\x89"s),
           patched("lossy.webp", "\x9D\x01\x2A", 3, "\x80\x3E\x80\x3E"),
           patched("rgb.tif", "II", 18, "\x80\x3E\0\0\x01\x01\x04\0\x01\0\0\0\x80\x3E"s),
           patched("plain.gif", "GIF", 6, "\x80\x3E\x80\x3E"),
           patched("rgb.bmp", "BM", 18, "\x80\x3E\0\0\x80\x3E"s),
       }) {
    EXPECT_THAT([&] { read(bytes); }, FailsWith("16000x16000", "250 megapixels"));
  }
}

TEST_F(ReadPicture, AFileCutShortIsRefusedUnlessEveryPixelIsThereOrAWarningSaysOtherwise) {
  std::minstd_rand random(1);
  for (const auto& [name, expected] : table("samples.txt")) {
    const std::string bytes = bytes_of(name);
    for (size_t size = bytes.size() - 1; size > 0; size -= std::min<size_t>(size, 1 + random() % 60)) {
      std::optional<Picture> picture;
      const std::string log = test::captured_log([&] { picture = try_to_read(bytes.substr(0, size)); });
      if (!picture || summary(*picture) == expected) continue;
      EXPECT_THAT(log, testing::HasSubstr("lacks its last bytes")) << name << " cut to " << size;
    }
  }
}

TEST_F(ReadPicture, AJpegThatHasItsEndMarkerMustHaveItsPixels) {
  const std::string bytes = bytes_of("baseline.jpg");
  EXPECT_THAT([&] { read(bytes.substr(0, bytes.size() - 30) + "\xFF\xD9"); }, FailsWith("cut short or damaged"));
  const std::string padded = bytes.substr(0, bytes.size() - 2) + std::string(40, '\0') + "\xFF\xD9";
  EXPECT_THAT(test::captured_log([&] { read(padded); }), testing::HasSubstr("stray bytes"));
}

TEST_F(ReadPicture, ChangedBytesGiveAWholePictureOrAnErrorAndNoLibraryPrints) {
  std::minstd_rand random(2);
  const std::string log = test::captured_log([&] {
    for (const auto& [name, expected] : table("samples.txt")) {
      for (int trial = 0; trial < 25; ++trial) {
        std::string bytes = bytes_of(name);
        for (int i = 0; i <= trial % 3; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
        const std::optional<Picture> picture = try_to_read(bytes);
        EXPECT_TRUE(!picture || picture->samples.size() == picture->row_bytes() * picture->height) << name;
      }
    }
  });
  EXPECT_THAT(split(log, '\n'), testing::Each(testing::AnyOf("", testing::HasSubstr("photo.jpg: this "))));
}

TEST(FileKind, GoesByTheExtensionInAnyCase) {
  for (const char* name : {"a.jpg", "b.JPEG", "c.d/e.Tif", "照片.webp", "f.HEIC", "g.cr2"}) {
    EXPECT_EQ(kind_by_name(name), FileKind::kPicture) << name;
  }
  for (const char* name : {"a.mp4", "b.MOV", "c.jpg.mkv"}) EXPECT_EQ(kind_by_name(name), FileKind::kVideo) << name;
  for (const char* name : {"a.txt", "png", "a.", "a.jp", "a.jpg/b"}) EXPECT_EQ(kind_by_name(name), FileKind::kOther);
}

}  // namespace
}  // namespace gan::media
