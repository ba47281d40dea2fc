// What becomes of a picture's pixels.
#include "base/text.h"
#include "tests/pipelines/restore/goldens.h"
#include "tests/pipelines/restore/stand_ins.h"
#include "tests/support/captured_log.h"

namespace gan::test {
namespace {

using media::Picture;
using restore::Gray;
using restore::Task;
using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;

// NOLINTNEXTLINE(misc-multiple-inheritance): this is how GoogleTest gives a fixture a parameter.
class Photos : public StandIns, public testing::WithParamInterface<c10::DeviceType> {
 protected:
  void SetUp() override {
    if (GetParam() == c10::kCUDA && !has_gpu()) GTEST_SKIP() << "no GPU";
    device_ = GetParam();
  }
};

Picture tinted(Picture picture) {
  for (size_t i = 0; i < picture.samples.size(); i += 3) {
    picture.samples[i + 1] = picture.samples[i] - 10;
    picture.samples[i + 2] = picture.samples[i] - 30;
  }
  return picture;
}

/// A gentle slope in every channel, which resampling in the right places leaves as it is.
Picture slope(int width, int height) {
  Picture picture = flat(width, height, 3, 0);
  for (size_t i = 0; i < picture.samples.size(); ++i) {
    const size_t position = i % 3 == 0 ? i / 3 % width : i / 3 / width;
    picture.samples[i] =
        std::clamp<int>(128 + 8 * (static_cast<int>(position) - (i % 3 == 0 ? width : height) / 2), 0, 255);
  }
  return picture;
}

TEST_P(Photos, TheResultIsExactlyTheFactorTimesTheInput) {
  for (const int factor : {1, 2}) {
    job_.settings.upscale = factor;
    const Picture result = result_of(grain(500, 686));
    EXPECT_EQ(result.width, 500 * factor);
    EXPECT_EQ(result.height, 686 * factor);
    EXPECT_THAT(pixel(result, 250 * factor, 343 * factor), ElementsAreArray(kPaintColour));
  }
}

// Half a pixel of the input would be four levels.
TEST_P(Photos, AFaceGoesBackWhereItCameFrom) {
  restoration_ = Restoration::kCopy;
  for (const int side : {200, 520}) {
    for (const bool upsampled : {false, true}) {
      job_.settings.upscale = 2;
      job_.settings.upsample_faces = upsampled;
      spots_ = {{0.5, 0.5}};
      const at::Tensor with_face = pixels_of(result_of(slope(side, side)));
      spots_.clear();
      const auto middle = [&](const at::Tensor& x) {
        return x.slice(0, side - 20, side + 20).slice(1, side - 20, side + 20);
      };
      EXPECT_TRUE(within(middle(with_face), middle(pixels_of(result_of(slope(side, side)))), 2, 0.7))
          << side << upsampled;
    }
  }
}

TEST_P(Photos, PixelsOutsideTheMasksKeepEveryBitAndSoDoesAlpha) {
  for (const auto& [channels, depth] : {std::pair(1, 8), {2, 16}, {3, 8}, {4, 16}}) {
    SCOPED_TRACE(concat(channels, " channels of ", depth));
    const at::Tensor before = pixels_of(grain(300, 200, channels, depth));
    const Picture result = result_of(grain(300, 200, channels, depth));
    ASSERT_EQ(result.depth, depth);
    ASSERT_EQ(result.channels, channels);
    const at::Tensor changed = pixels_of(result).ne(before);
    const at::Tensor face = changed.slice(0, 59, 142).slice(1, 109, 192);
    EXPECT_GT(face.sum().item<int>(), 60 * 60);
    EXPECT_EQ(face.sum().item<int>(), changed.sum().item<int>());
    EXPECT_EQ(changed.select(2, channels - 1).any().item<bool>(), channels % 2 == 1);
  }
  EXPECT_THAT(pixel(result_of(grain(300, 200, 3, 16)), 150, 100), ElementsAre(250 * 257, 10 * 257, 120 * 257));
}

TEST_P(Photos, ACloseUpIsPastedWithoutSeams) {
  eye_distance_ = 0.24;
  job_.settings.upscale = 2;
  job_.settings.gray = Gray::kOff;
  const at::Tensor middle = pixels_of(result_of(flat(800, 800, 3, 9))).slice(0, 300, 1300).slice(1, 300, 1300);
  EXPECT_TRUE(middle.select(2, 0).eq(kPaintColour[0]).all().item<bool>());
}

TEST_P(Photos, BlownHighlightsInAGrayPortraitStayWhite) {
  restoration_ = Restoration::kShades;
  const Picture result = result_of(grain(512, 512, 1));
  EXPECT_EQ(result.depth, 8);
  EXPECT_THAT(pixel(result, 256, 256), ElementsAre(255));
}

TEST_P(Photos, TheUserOverridesTheGuessAboutGray) {
  const auto face_colour = [&](const Picture& photo, Gray choice) {
    job_.settings.gray = choice;
    return pixel(result_of(photo), 50, 50);
  };
  const Picture sepia = tinted(grain(100, 100));
  const std::vector<int> toned = face_colour(sepia, Gray::kAuto);
  EXPECT_NEAR(toned[0] - toned[1], 10, 1);
  EXPECT_NEAR(toned[0] - toned[2], 30, 1);
  EXPECT_THAT(face_colour(sepia, Gray::kOff), ElementsAreArray(kPaintColour));
  EXPECT_THAT(face_colour(grain(100, 100, 1), Gray::kOff), ElementsAreArray(kPaintColour));
  EXPECT_THAT(face_colour(grain(100, 100), Gray::kOn), Each(testing::AllOf(testing::Gt(118), testing::Lt(138))));
}

TEST_P(Photos, TheDateAndThePrintSizeAreKept) {
  Picture scan = grain(60, 40);
  scan.metadata.density = {300, 600};
  scan.metadata.date = "1987:06:05 04:03:02";
  job_.settings.upscale = 3;
  const media::Metadata kept = result_of(scan).metadata;
  EXPECT_EQ(kept.date, scan.metadata.date);
  ASSERT_TRUE(kept.density);
  EXPECT_NEAR(kept.density->x, 900, 0.1);
  EXPECT_NEAR(kept.density->y, 1800, 0.1);
}

TEST_P(Photos, RealOnesComeOutUprightWithTheirProfiles) {
  GAN_SKIP_WITHOUT_SHARED();
  job_.input = shared_path("real/formats/exif/Portrait_6.jpg");
  EXPECT_THAT(read_pixels(run().at(0).path).sizes(), ElementsAre(1800, 1200, 3));
  job_.input = shared_path("real/formats/jpeg/progressive_big_icc.jpg");
  const std::string profile = media::read_picture(job_.input).metadata.profile;
  ASSERT_FALSE(profile.empty());
  EXPECT_EQ(media::read_picture(run().at(0).path).metadata.profile, profile);
}

TEST_P(Photos, OneWithNoFaceIsStillWritten) {
  spots_.clear();
  EXPECT_EQ(result_of(grain(31, 17)).samples, grain(31, 17).samples);
  EXPECT_THAT(written(), ElementsAre("final_results/photo.png"));
  EXPECT_THAT(run().at(0).details["faces"], testing::IsEmpty());
  EXPECT_THAT(batches_, testing::IsEmpty());
}

TEST_P(Photos, OneTooThinForAFaceIsNotSearched) {
  EXPECT_EQ(result_of(grain(2000, 15)).samples, grain(2000, 15).samples);
  EXPECT_THAT(searched_, testing::IsEmpty());
}

TEST_P(Photos, FacesAreReportedInPixelsOfTheInput) {
  spots_ = {{0.25, 0.25}, {0.55, 0.5}, {0.75, 0.8}};
  job_.input = give("a.png", grain(300, 200));
  job_.settings.detect_only = true;
  const auto eyes = [&] {
    std::vector<int> columns;
    const auto results = run();
    for (const auto& face : results.at(0).details["faces"])
      columns.push_back(std::lround(face["landmarks"][0].get<double>()));
    return columns;
  };
  EXPECT_THAT(eyes(), ElementsAre(65, 155, 215));
  EXPECT_THAT(written(), ElementsAre("cropped_faces/a_00.png", "cropped_faces/a_01.png", "cropped_faces/a_02.png"));
  job_.settings.max_faces = 2;
  EXPECT_THAT(eyes(), ElementsAre(65, 155));
  job_.settings.centre_only = true;
  EXPECT_THAT(eyes(), ElementsAre(155));
  job_.settings.detection_threshold = 0.9985;
  EXPECT_THAT(eyes(), ElementsAre(65));
  eye_distance_ = 4.0 / 512;
  EXPECT_THAT(eyes(), ElementsAre());
}

TEST_P(Photos, ALargeDetectionSizeGoesThroughInTiles) {
  spots_.clear();
  job_.settings.turn = false;
  job_.input = give("a.png", grain(400, 300, 1));
  run();
  EXPECT_THAT(searched_, ElementsAre(imaging::Size{853, 640}));
  job_.settings.detection_size = 3000;
  run();
  EXPECT_EQ(searched_.size(), 1 + 4 * 3);
  for (const imaging::Size& size : searched_) EXPECT_LE(size.area(), 2048 * 2048);
}

TEST_P(Photos, ACollageGoesThroughInBatches) {
  spots_.clear();
  for (int i = 0; i < 20; ++i) spots_.emplace_back(0.1 + i % 5 * 0.2, 0.125 + (i - i % 5) * 0.05);
  eye_distance_ = 0.03;
  batch_ = 8;
  const Picture result = result_of(grain(600, 600));
  EXPECT_THAT(batches_, ElementsAre(8, 8, 4));
  for (const imaging::Point& spot : spots_) {
    EXPECT_THAT(pixel(result, 600 * spot.real(), 600 * spot.imag()), ElementsAreArray(kPaintColour));
  }
}

TEST_P(Photos, ABatchSpansPhotosButFewWaitForIt) {
  batch_ = 3;
  for (const char* name : {"a.png", "b.png", "c.png", "d.png", "z.png"}) give(name, grain(40, 40));
  for (int i = 0; i < 6; ++i) give(concat("e", i, ".png"), flat(40, 40, 3, 0));
  run();
  EXPECT_THAT(batches_, ElementsAre(3, 1, 1));
}

TEST_P(Photos, AFaceThatTheNetworkFailsOnFailsItsPhotoAlone) {
  batch_ = 3;
  fail_on_white_ = true;
  give("a.png", grain(40, 40));
  give("b.png", flat(40, 40, 3, 255));
  give("c.png", grain(40, 40));
  EXPECT_THAT(run(1).at(1).error, HasSubstr("b.png: the network gave values that are not finite"));
  EXPECT_THAT(written(), testing::AllOf(testing::SizeIs(6), Each(testing::Not(HasSubstr("/b")))));
}

TEST_P(Photos, ABatchThatDoesNotFitIsHalved) {
  batch_ = 4;
  largest_batch_ = 2;
  spots_ = {{0.2, 0.2}, {0.8, 0.2}, {0.2, 0.8}, {0.8, 0.8}};
  give("first.png", grain(90, 90));
  give("photo.png", grain(90, 90));
  EXPECT_THAT(captured_log([&] { run(); }), HasSubstr("ran out of memory at batch 4. Going on with 2."));
  EXPECT_THAT(batches_, ElementsAre(4, 2, 2, 2, 2));
  largest_batch_ = 0;
  EXPECT_THAT(run(2).at(1).error, HasSubstr("photo.png: out of memory"));
}

TEST_P(Photos, TheBackgroundIsUpsampledInTilesOfAnySize) {
  spots_.clear();
  job_.settings.upscale = 2;
  job_.settings.upsample_background = true;
  for (const Picture& photo : {grain(101, 37), grain(1, 1, 1), grain(45, 91, 1, 16)}) {
    for (const int tile : {0, 33}) {
      job_.settings.tile = tile;
      EXPECT_TRUE(
          within(pixels_of(result_of(photo)), pixels_of(photo).repeat_interleave(2, 0).repeat_interleave(2, 1), 0));
    }
  }
}

TEST_P(Photos, TheComparisonIsBeforeAndAfter) {
  job_.settings.compare = job_.settings.draw_boxes = true;
  const at::Tensor after = pixels_of(result_of(grain(600, 520, 2)));
  const at::Tensor both = read_pixels(job_.files.folder / "comparisons/photo.png");
  EXPECT_TRUE(within(both.slice(1, 600), after, 0));
  EXPECT_TRUE(within(both.slice(1, 0, 600).slice(2, 2), pixels_of(grain(600, 520, 2)), 0));
  EXPECT_TRUE(after.select(2, 1).eq(255).logical_and(after.select(2, 0).eq(0)).any().item<bool>());
}

TEST_P(Photos, AStripIsSearchedAtACostInProportionToItsPixels) {
  spots_.clear();
  for (const Picture& strip : {grain(9000, 16), grain(16, 16000)}) {
    searched_.clear();
    EXPECT_EQ(result_of(strip).samples, strip.samples);
    int64_t pixels = 0;
    for (const imaging::Size& size : searched_) pixels += size.area();
    EXPECT_THAT(pixels, testing::AllOf(testing::Gt(strip.pixel_count()), testing::Lt(2 * 16 * 640 * 640)));
  }
}

TEST_P(Photos, WhatWouldBeTooLargeIsRefusedBeforeItIsMade) {
  job_.input = give("large.png", flat(1000, 1000, 1, 9));
  job_.settings.detection_size = 16000;
  EXPECT_THAT(run(1).at(0).error, HasSubstr("smaller --detection-size"));
  job_.settings.upscale = 16;
  EXPECT_THAT(run(1).at(0).error, HasSubstr("16000x16000, which is over 250 megapixels"));
}

TEST_P(Photos, AnAlignedFaceOfAnySizeIsRestoredButOnlyOf512Colorized) {
  job_.settings.aligned = true;
  EXPECT_THAT(pixel(result_of(grain(100, 70)), 511, 511), ElementsAreArray(kPaintColour));
  EXPECT_THAT(written(), ElementsAre("restored_faces/photo.png"));
  job_.settings.task = Task::kColorize;
  EXPECT_THAT(run(1).at(0).error, HasSubstr("photo.png: it is 100x70, but must be an aligned face of 512x512"));
  EXPECT_THAT(pixel(result_of(grain(512, 512, 1)), 0, 0), ElementsAreArray(kPaintColour));
  EXPECT_THAT(searched_, testing::IsEmpty());
}

TEST_P(Photos, InpaintingFillsWhatIsWhiteOrWhatAMaskSays) {
  job_.settings.task = Task::kInpaint;
  Picture face = grain(512, 512, 3, 16);
  std::fill_n(face.samples.begin(), 6, 255);
  const auto changed = [&] {
    return pixels_of(result_of(face)).ne(pixels_of(face)).any(2).flatten().nonzero().item<int>();
  };
  EXPECT_EQ(changed(), 0);
  Picture mask = flat(512, 512, 1, 100);
  mask.samples[777] = 200;
  job_.settings.mask = give("mask.png", mask);
  EXPECT_EQ(changed(), 777);
  mask = flat(512, 512, 2, 255);
  for (size_t i = 0; i < mask.samples.size() / 2; ++i) mask.samples[2 * i + 1] = i == 888 ? 255 : 0;
  give("mask.png", mask);
  EXPECT_EQ(changed(), 888);
}

TEST_P(Photos, InpaintingWithNothingToFillIsAnError) {
  job_.settings.task = Task::kInpaint;
  job_.input = give("face.png", flat(512, 512, 3, 254));
  EXPECT_THAT(run(1).at(0).error, HasSubstr("face.png: no pixel is pure white"));
  job_.settings.mask = give("mask.png", flat(8, 8, 1, 0));
  EXPECT_THAT([&] { run(); }, FailsWith("mask.png: it is 8x8, but a mask must be 512x512"));
  give("mask.png", flat(512, 512, 1, 0));
  EXPECT_THAT([&] { run(); }, FailsWith("mask.png: none of it is light"));
  give("mask.png", flat(512, 512, 1, 255));
  EXPECT_THAT([&] { run(); }, FailsWith("mask.png: all of it is light"));
}
GAN_ON_EACH_DEVICE(Photos);

}  // namespace
}  // namespace gan::test
