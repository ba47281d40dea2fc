#include "media/codecs/metadata.h"

#include "base/text.h"
#include "media/codecs/xmp.h"
#include "media/encode_picture.h"
#include "tests/media/samples.h"

namespace gan::media {
namespace {

using std::string_literals::operator""s;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using enum MetadataKept;

constexpr const char* kScans[] = {"scan.jpg", "scan.png", "scan.tif", "scan.webp", "scan.avif"};
constexpr Format kOutputs[] = {Format::kPng, Format::kJpeg, Format::kWebp, Format::kTiff};

struct Written {
  std::string file, log;
  Metadata metadata;  ///< all that the file holds
};

/// Writes a picture of 40x30 with the metadata, and a note.
Written written(const Metadata& metadata, Format format) {
  const Picture picture{40, 30, 3, 8, std::vector<uint8_t>(3600), metadata};
  Written result;
  result.log = test::captured_log([&] { result.file = encode_picture("result", picture, format, "{}"); });
  result.metadata = reading(result.file, kAll).picture.metadata;
  return result;
}

Metadata metadata_of(const std::string& name, MetadataKept kept) {
  return reading(bytes_of(name), kept).picture.metadata;
}

std::string packet_with(std::string_view attributes, std::string_view elements = "") {
  return concat("<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>",
                "<rdf:Description xmlns:xap=\"http://ns.adobe.com/xap/1.0/\" xmlns:e='http://ns.adobe.com/exif/1.0/' ",
                "xmlns:tiff='http://ns.adobe.com/tiff/1.0/' xmlns:ps='http://ns.adobe.com/photoshop/1.0/' ", attributes,
                ">", elements, "</rdf:Description></rdf:RDF></x:xmpmeta>");
}

TEST(PhotoDate, AScanKeepsTheDateThatItsXmpSaysItWasTaken) {
  for (const char* name : kScans) {
    for (const Format format : kOutputs) {
      const Written result = written(metadata_of(name, kBasic), format);
      EXPECT_EQ(result.metadata.date, "1952:06:01 00:00:00") << name << extension(format);
      EXPECT_THAT(result.file, Not(HasSubstr("2021")));
    }
  }
}

TEST(PhotoDate, ChangedNeverBecomesTaken) {
  for (const char* name : {"scan.jpg", "scan.tif"}) {
    const Metadata metadata = reading(replaced(bytes_of(name), "1952-06", "unknown")).picture.metadata;
    for (const Format format : kOutputs) {
      const Metadata read = written(metadata, format).metadata;
      EXPECT_EQ(std::tie(read.date, read.date_changed), std::tuple("", "2021:03:04 05:06:07")) << name;
    }
  }
}

TEST(PhotoDate, IsFoundHoweverItIsWritten) {
  const auto date_of = [](const std::string& xmp, const std::string& iptc = "") {
    Metadata metadata{.profile = "", .density = std::nullopt, .date = "", .xmp = xmp, .iptc = iptc};
    read_dates(metadata);
    return metadata.date;
  };
  EXPECT_EQ(date_of(packet_with("xap:CreateDate='2021' e:DateTimeOriginal = \"1952-06-07T08:09:10.5+01:00\"")),
            "1952:06:07 08:09:10");
  EXPECT_EQ(date_of(packet_with("", "<ps:DateCreated>\n 1952-06-07T08:09Z</ps:DateCreated>")), "1952:06:07 08:09:00");
  EXPECT_EQ(date_of(packet_with("ps:DateCreated='1952'")), "1952:01:01 00:00:00");
  EXPECT_EQ(date_of(packet_with("xap:ModifyDate='2021-03-04' xap:MetadataDate='2021-03-04'")), "");
  EXPECT_EQ(date_of(packet_with("xap:CreateDate='2021'"), "\x1C\x02\x37\0\01019520600"s), "1952:06:01 00:00:00");
}

TEST(MetadataKept, BasicAndNoneHoldNothingPersonal) {
  for (const char* name : kScans) {
    EXPECT_EQ(read_picture(sample_path(name)).metadata, keeping(metadata_of(name, kAll), kBasic)) << name;
    for (const Format format : kOutputs) {
      EXPECT_THAT(written(metadata_of(name, kBasic), format).file,
                  Not(testing::AnyOf(HasSubstr("Somewhere"), HasSubstr("Boxcamera"), HasSubstr("Bride"),
                                     HasSubstr("iptc"), HasSubstr("Wedding"))));
      EXPECT_EQ(written(metadata_of(name, kNone), format).file, written({}, format).file);
    }
  }
  EXPECT_EQ(metadata_of("tagged.jpg", kNone), (Metadata{bytes_of("rgb.icc"), std::nullopt, ""}));
}

TEST(MetadataKept, AllGoesFromEveryFormatToEveryFormat) {
  for (const std::string name : kScans) {
    for (const Format format : kOutputs) {
      SCOPED_TRACE(concat(name, " to ", extension(format)));
      const auto [file, log, read] = written(metadata_of(name, kAll), format);
      const Exif exif(read.exif);
      EXPECT_EQ(exif.image.at(0x010F).value, "Boxcamera\0"s);
      EXPECT_EQ(exif.rational(exif.gps, Exif::Tag{2}), 51);
      EXPECT_THAT(read.xmp, HasSubstr("Bride"));
      const bool had_iptc = name != "scan.webp" && name != "scan.avif";
      EXPECT_EQ(read.iptc.find("Wedding") != std::string::npos, had_iptc && format != Format::kWebp);
      EXPECT_EQ(log.find("no place for the photo's IPTC") != std::string::npos, had_iptc && format == Format::kWebp);
    }
  }
}

TEST(MetadataKept, AllDescribesTheNewPixels) {
  const std::string thumbnail = bytes_of("baseline.jpg");
  ASSERT_THAT(bytes_of("scan.jpg"), HasSubstr(thumbnail));
  // Reading would mend what writing had left stale, so this looks at the file itself.
  const std::string file = written(metadata_of("scan.jpg", kAll), Format::kJpeg).file;
  const Exif exif(file.substr(file.find(kExifPrefix)));
  EXPECT_EQ(exif.integer(exif.image, Exif::kOrientation), 1);
  EXPECT_EQ(exif.integer(exif.camera, Exif::kWidth), 40);
  EXPECT_THAT(file, AllOf(Not(HasSubstr(thumbnail)), HasSubstr("Orientation>1<"), HasSubstr("PixelXDimension>40<"),
                          HasSubstr("stDim:h>30<"), HasSubstr("stArea:x>0.875"), HasSubstr("stArea:y>0.25<"),
                          HasSubstr("stArea:w>0.2<")));
  EXPECT_EQ(
      refreshed_xmp(
          packet_with("tiff:Orientation=\"8\" tiff:XResolution='72/1'", "<xap:Thumbnails>old</xap:Thumbnails>"), 1, 1),
      packet_with("tiff:Orientation=\"1\" "));
}

TEST(MetadataKept, AMakersNoteStaysAtItsOffset) {
  const std::string note = "a maker's note";
  const std::string block = "MM\0*\0\0\0\x08\0\1\x87\x69\0\4\0\0\0\1\0\0\0\x1A\0\0\0\0"s +
                            "\0\1\x92\x7C\0\7\0\0\0\x0E\0\0\0\x64\0\0\0\0"s + std::string(56, '\0') + note;
  const Metadata metadata{.profile = "", .density = Density{300, 300}, .date = "1987:06:05 04:03:02", .exif = block};
  for (const Format format : kOutputs) {
    const Written result = written(metadata, format);
    EXPECT_EQ(result.file.substr(result.file.find("MM\0*"s) + 100, note.size()), note) << extension(format);
    EXPECT_EQ(Exif::value(Exif(result.metadata.exif).camera, Exif::kMakerNote), note) << extension(format);
  }
}

TEST(MetadataKept, WhatIsTooLongForAJpegsSegmentIsSplitOrNamed) {
  const std::string text(150'000, 'a');
  Metadata metadata = metadata_of("scan.jpg", kAll);
  metadata.xmp = packet_with("", concat("<xap:Label>", text, "</xap:Label>"));
  Exif exif(metadata.exif);
  exif.image[0x010E] = Exif::text_entry(text);
  metadata.exif = exif.bytes();
  const Written first = written(metadata, Format::kJpeg), second = written(first.metadata, Format::kJpeg);
  EXPECT_THAT(first.log, HasSubstr("result: the photo's EXIF is too long for a JPEG"));
  EXPECT_THAT(second.metadata.exif, HasSubstr("Boxcamera"));
  EXPECT_NE(second.metadata.xmp.find(text), std::string::npos);
  EXPECT_EQ(second.log, "");
}

}  // namespace
}  // namespace gan::media
