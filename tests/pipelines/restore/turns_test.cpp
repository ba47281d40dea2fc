// Scans that lie sideways or upside down, and faces from frame to frame.
#include <random>

#include "pipelines/restore/face_finder.h"
#include "tests/pipelines/restore/goldens.h"
#include "tests/pipelines/restore/stand_ins.h"

namespace gan::test {
namespace {

using imaging::Point;
using testing::ElementsAre;

class Turns : public StandIns {
 protected:
  Turns() {
    job_.settings.detection_size = 160;
    job_.settings.gray = restore::Gray::kOff;
    score_when_turned_ = 0.95;
  }

  static at::Tensor photo(int turn) { return pixels_of(marked_photo(120, 80)).to(at::kByte).rot90(turn).contiguous(); }

  static media::Picture as_picture(const at::Tensor& pixels) {
    return media::PictureView{pixels.const_data_ptr<uint8_t>(), static_cast<int>(pixels.size(1)),
                              static_cast<int>(pixels.size(0)), 3}
        .copy();
  }

  std::vector<restore::Detection> faces_in(const at::Tensor& pixels) {
    return find_faces(*loader()(job_), pixels, job_.settings);
  }
};

TEST_F(Turns, ATurnedScanGivesTheUprightCropAndTheUprightResultTurned) {
  restoration_ = Restoration::kShades;
  job_.settings.upscale = 2;
  const at::Tensor upright = pixels_of(result_of(as_picture(photo(0))));
  const std::filesystem::path crop_file = job_.files.folder / "cropped_faces/photo_00.png";
  const at::Tensor crop = read_pixels(crop_file);
  // A face that lies on its side may be taken for an upright one, or leave no trace at all.
  for (const auto& [turn, score] : {std::pair(1, 0.0), {2, 0.95}, {3, 0.5}}) {
    score_when_turned_ = score;
    job_.input = give("photo.png", as_picture(photo(turn)));
    const jobs::Output output = run().at(0);
    EXPECT_EQ(output.details["turn"], 90 * turn);
    EXPECT_TRUE(read_pixels(crop_file).equal(crop)) << turn;
    const at::Tensor result = read_pixels(output.path).rot90(-turn);
    EXPECT_TRUE(within(result.slice(0, 25, 65).slice(1, 40, 80), upright.slice(0, 25, 65).slice(1, 40, 80), 16, 0.1))
        << turn;
    EXPECT_TRUE(within(result.slice(1, 130), upright.slice(1, 130), 1)) << turn;
  }
}

TEST_F(Turns, FacesAreGivenInThePhotoAsItLies) {
  const restore::Detection face = faces_in(photo(2)).at(0);
  EXPECT_LT(std::abs(face.centre() - Point(89.5, 59.5)), 1);
  EXPECT_LT(std::abs(face.sides() - Point(20, 20)), 1);
  EXPECT_GT(face.landmarks[0].imag(), face.landmarks[3].imag());
  job_.settings.turn = false;
  const restore::Detection misread = faces_in(photo(2)).at(0);
  EXPECT_LT(misread.landmarks[0].imag(), misread.landmarks[3].imag());
}

TEST_F(Turns, AnUprightPhotoOrOneWithNoFaceIsSearchedWholeOnlyOnce) {
  for (const auto& [pixels, faces] : {std::pair(photo(0), 1), {photo(0).fill_(100), 0}}) {
    searched_.clear();
    EXPECT_EQ(faces_in(pixels).size(), faces);
    EXPECT_EQ(std::ranges::count_if(searched_, [](imaging::Size size) { return size.area() > 240 * 160 / 8; }), 1);
  }
}

TEST_F(Turns, AVideoKeepsItsTurnFromFrameToFrame) {
  job_.settings.video = true;
  const auto networks = loader()(job_);
  restore::FaceFinder finder(*networks, job_.settings);
  EXPECT_TRUE(finder.find(photo(1).fill_(100)).chosen.empty());
  EXPECT_EQ(finder.find(photo(1)).working.turn, 3);
  searched_.clear();
  EXPECT_EQ(finder.find(photo(1)).working.turn, 3);
  EXPECT_EQ(searched_.size(), 1);
}

class Frames : public StandIns {
 protected:
  Frames() {
    job_.settings.video = true;
    job_.settings.turn = false;
    job_.settings.detection_size = 64;
  }

  /// The faces that are chosen in each of some frames of 640x640, whose spots `spots_in` gives.
  std::vector<restore::FoundFaces> film(int frames, const std::function<std::vector<Point>(int)>& spots_in) {
    const auto networks = loader()(job_);
    restore::FaceFinder finder(*networks, job_.settings);
    const at::Tensor frame = pixels_of(flat(640, 640, 3, 9)).to(at::kByte);
    std::vector<restore::FoundFaces> found;
    for (int i = 0; i < frames; ++i) {
      spots_ = spots_in(i);
      found.push_back(finder.find(frame));
    }
    return found;
  }
};

TEST_F(Frames, JitterIsSteadiedUnlessTheUserSaysOtherwise) {
  const auto shake = [&] {
    std::minstd_rand random(1);
    const auto found = film(30, [&](int) { return std::vector{Point(0.5 + random() % 100 * 4e-5, 0.5)}; });
    Point sum;  // of the landmarks' moves, and of the crop's
    for (size_t i = 1; i < found.size(); ++i) {
      const restore::AlignedDetection &now = found[i].chosen.at(0), &before = found[i - 1].chosen.at(0);
      sum += Point(std::abs(now.found.landmarks[2] - before.found.landmarks[2]),
                   std::abs(now.to_crop.shift - before.to_crop.shift));
    }
    return sum;
  };
  const Point steadied = shake();
  job_.settings.smooth = false;
  const Point raw = shake();
  EXPECT_LT(steadied.real(), raw.real() / 3);
  EXPECT_LT(steadied.imag(), raw.imag() / 3);
}

TEST_F(Frames, AMovingFaceIsFollowedCloselyAndACutAtOnce) {
  const auto place = [](int frame) { return frame < 10 ? Point(0.2 + 0.001 * frame * frame, 0.5) : Point(0.8, 0.3); };
  const auto found = film(11, [&](int frame) { return std::vector{place(frame)}; });
  for (int frame = 0; const restore::FoundFaces& faces : found) {
    const restore::Detection& face = faces.chosen.at(0).found;
    EXPECT_LE(std::abs(face.centre() - 640.0 * place(frame)), frame == 10 ? 0.01 : std::abs(face.sides()) / 80)
        << frame;
    ++frame;
  }
}

TEST_F(Frames, AChosenFaceKeepsItsNumberWhenTheScoresSwapOrItIsLost) {
  job_.settings.faces = {1};
  const Point left(0.25, 0.5), right(0.75, 0.5);
  const std::vector<std::vector<Point>> spots{{left, right}, {right, left}, {left}, {right}};
  std::vector<int64_t> columns;
  for (const restore::FoundFaces& faces : film(4, [&](int frame) { return spots[frame]; })) {
    columns.push_back(faces.chosen.empty() ? 0 : std::llround(faces.chosen[0].found.centre().real()));
  }
  EXPECT_THAT(columns, ElementsAre(480, 480, 0, 480));
}

}  // namespace
}  // namespace gan::test
