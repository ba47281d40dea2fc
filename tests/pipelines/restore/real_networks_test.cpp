// Whole jobs, with the networks loaded from files.
#include <ATen/ops/tensor.h>
#include <nlohmann/json.hpp>

#include "imaging/resize.h"
#include "pipelines/restore/alignment.h"
#include "pipelines/restore/benchmark.h"
#include "pipelines/restore/detection.h"
#include "pipelines/restore/face_finder.h"
#include "tests/pipelines/restore/goldens.h"
#include "tests/support/upscaler_weights.h"

namespace gan::restore {
namespace {

using test::every_seventh;
using test::golden_path;
using test::read_pixels;
using test::within;

at::Tensor coordinates(const std::vector<imaging::Point>& points) {
  std::vector<double> numbers;
  for (const imaging::Point& point : points) numbers.insert(numbers.end(), {point.real(), point.imag()});
  return at::tensor(numbers);
}

at::Tensor box_of(const Detection& face) { return coordinates({face.top_left, face.bottom_right}); }
at::Tensor landmarks_of(const Detection& face) { return coordinates({face.landmarks.begin(), face.landmarks.end()}); }

/// The faces as --json reports them.
std::vector<Detection> faces_of(const jobs::Output& output) {
  const auto point = [](const auto& numbers, size_t index) {
    return imaging::Point(numbers.at(2 * index), numbers.at(2 * index + 1));
  };
  std::vector<Detection> faces;
  for (const auto& reported : output.details.at("faces")) {
    Detection& face = faces.emplace_back();
    face.top_left = point(reported["box"], 0);
    face.bottom_right = point(reported["box"], 1);
    face.score = reported["score"];
    for (size_t i = 0; i < face.landmarks.size(); ++i) face.landmarks[i] = point(reported["landmarks"], i);
  }
  return faces;
}

class RealNetworks : public test::OnDevice {
 protected:
  RealNetworks() {
    job_.weights_dir = folder_.path();
    job_.files.folder = folder_ / "out";
    job_.settings.mobile_detector = true;
    job_.runtime.device = on_cpu() ? runtime::DeviceKind::kCpu : runtime::DeviceKind::kCuda;
    job_.runtime.precision = runtime::Precision::kFp32;
  }

  void provide(const std::string& recipe, const std::string& stem) const {
    checkpoint::write_safetensors(folder_ / (stem + ".safetensors"),
                                  test::expand_recipe(golden_path(recipe + ".json")));
  }

  void provide_trained_detector() {
    std::filesystem::create_symlink(
        std::filesystem::absolute(test::shared_path("real/retinaface/mobilenet0.25_Final.pth")),
        folder_ / "detection_mobilenet0.25_Final.pth");
    job_.settings.detect_only = true;
  }

  jobs::Output run_on(const std::filesystem::path& input) {
    job_.input = input;
    jobs::Output last;
    EXPECT_EQ(run(job_, {.finished = [&](const jobs::Output& result) { last = result; }}), 0) << last.error;
    return last;
  }

  test::TempDir folder_;
  Job job_;
};

TEST_P(RealNetworks, RestoresAnAlignedFace) {
  provide("restoration", "codeformer");
  job_.settings.aligned = true;
  job_.settings.fidelities = {1, 0.5};  // The second is made from an encoding that has served before.
  const at::Tensor result = read_pixels(run_on(golden_path("face.png")).path);
  EXPECT_TRUE(within(result, test::golden_picture("restoration_result"), 1, 0.01));
  EXPECT_FALSE(within(read_pixels(job_.files.folder / "restored_faces/face_w1.0.png"), result, 1));
}

TEST_P(RealNetworks, Inpaints) {
  GAN_SKIP_WITHOUT_SHARED();
  provide("inpainting", "codeformer_inpainting");
  job_.settings.task = Task::kInpaint;
  EXPECT_TRUE(within(read_pixels(run_on(golden_path("face_masked.png")).path),
                     test::golden_picture("inpainting_result"), 1, 0.01));
}

// The input is the original's working picture, so that our result has the size of its result.
TEST_P(RealNetworks, RestoresAWholePhoto) {
  provide("photo_detector", "detection_mobilenet0.25_Final");
  provide("restoration", "codeformer");
  provide("parsenet", "parsing_parsenet");
  job_.runtime.batch = 2;
  const jobs::Output result = run_on(golden_path("geometry_working.png"));
  auto goldens = test::read_goldens("photo");
  const std::vector<Detection> faces = faces_of(result);
  ASSERT_EQ(faces.size(), 2);
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(within(box_of(faces[i]), goldens["boxes"][i], 0.1));
    EXPECT_TRUE(within(landmarks_of(faces[i]), goldens["landmarks"][i].flatten(), 0.1));
    const imaging::Similarity fit = *alignment(faces[i].landmarks);
    EXPECT_TRUE(within(coordinates({fit.factor, fit.factor * imaging::Point(0, 1), fit.shift}),
                       goldens["matrices"][i].t().flatten(), 0.1));
    const std::string name = "geometry_working_0" + std::to_string(i) + ".png";
    EXPECT_TRUE(
        within(every_seventh(read_pixels(job_.files.folder / "cropped_faces" / name)), goldens["crops"][i], 255, 0.3));
    EXPECT_TRUE(within(every_seventh(read_pixels(job_.files.folder / "restored_faces" / name)), goldens["restored"][i],
                       255, 3));
  }
  EXPECT_TRUE(within(every_seventh(read_pixels(result.path)), goldens["final"], 255, 3));
}

TEST_P(RealNetworks, ANamedUpscalerOfAnotherScaleEnlargesTheBackground) {
  provide("photo_detector", "detection_mobilenet0.25_Final");
  provide("restoration", "codeformer");
  provide("parsenet", "parsing_parsenet");
  test::write_upscalers(folder_.path());
  job_.settings.detection_threshold = 1;
  job_.settings.upsample_background = true;
  job_.settings.upscaler.name = "realesr-animevideov3";
  const at::Tensor result = read_pixels(run_on(test::source_path("tests/data/upscalers/input.png")).path);
  const at::Tensor original =
      test::read_tensors(test::source_path("tests/data/upscalers/outputs.safetensors")).at("animevideov3");
  const at::Tensor bytes = imaging::in_type(original.permute({1, 2, 0}).mul(255), at::kByte).contiguous();
  EXPECT_TRUE(within(result, imaging::resize_lanczos(bytes, {bytes.size(1) / 2, bytes.size(0) / 2}), 1));
}

TEST_P(RealNetworks, TheTrainedDetectorFindsWhatTheOriginalDoes) {
  GAN_SKIP_WITHOUT_SHARED();
  provide_trained_detector();
  const auto photos = nlohmann::json::parse(test::read_bytes(test::shared_path("real/faces/detections.json")));
  ASSERT_EQ(photos.size(), 2);
  for (const auto& [name, expected] : photos.items()) {
    const std::vector<Detection> faces = faces_of(run_on(test::shared_path("real/faces/" + name)));
    ASSERT_EQ(faces.size(), expected.size()) << name;
    for (size_t i = 0; i < faces.size(); ++i) {
      EXPECT_TRUE(within(box_of(faces[i]), at::tensor(expected[i]["box"].get<std::vector<double>>()), 1));
      EXPECT_TRUE(within(landmarks_of(faces[i]), at::tensor(expected[i]["landmarks"].get<std::vector<double>>()), 1));
      EXPECT_NEAR(faces[i].score, expected[i]["score"].get<double>(), 1e-3);
    }
  }
}

TEST_P(RealNetworks, ATurnedPhotoGivesTheCropsThatItGivesUpright) {
  GAN_SKIP_WITHOUT_SHARED();
  provide_trained_detector();
  const auto networks = load_networks(job_);
  for (const auto& [name, count] : {std::pair("faces/astronaut.png", 1),
                                    {"faces/pilots.jpg", 3},
                                    {"faces/solvay_1927.jpg", 29},
                                    {"formats/jpeg/progressive_big_icc.jpg", 0}}) {
    const at::Tensor photo =
        read_pixels(test::shared_path(std::string("real/") + name)).to(device()).expand({-1, -1, 3});
    const FoundFaces upright = FaceFinder(*networks, job_.settings).find(photo);
    EXPECT_EQ(upright.working.turn, 0) << name;
    for (int turn = 1; turn < 4; ++turn) {
      const FoundFaces turned = FaceFinder(*networks, job_.settings).find(photo.rot90(turn));
      ASSERT_EQ(turned.chosen.size(), count) << name << turn;
      ASSERT_EQ(upright.chosen.size(), count) << name;
      for (int i = 0; i < count; ++i) {
        EXPECT_TRUE(cut_crop(turned.working.pixels, turned.chosen[i].to_crop)
                        .equal(cut_crop(upright.working.pixels, upright.chosen[i].to_crop)))
            << name << turn;
      }
    }
  }
}

TEST_P(RealNetworks, TilesFindTheFacesOfTheWholePicture) {
  GAN_SKIP_WITHOUT_SHARED();
  provide_trained_detector();
  const auto networks = load_networks(job_);
  const at::Tensor photo =
      read_pixels(test::shared_path("real/faces/solvay_1927.jpg")).to(device()).expand({-1, -1, 3});
  const std::vector<Detection> whole = test::faces_in(*networks, photo, photo.numel());
  const std::vector<Detection> tiled = test::faces_in(*networks, photo);
  ASSERT_EQ(whole.size(), 29);
  ASSERT_EQ(tiled.size(), whole.size());
  for (const Detection& face : whole) {
    EXPECT_TRUE(std::ranges::any_of(
        tiled, [&](const Detection& other) -> bool { return within(landmarks_of(other), landmarks_of(face), 1); }));
  }
}

TEST_P(RealNetworks, TheBenchmarkReportsEveryBlockAndKeepsNoFiles) {
  if (on_cpu()) GTEST_SKIP() << "it takes five passes of the network";
  provide("restoration", "codeformer");
  job_.settings.aligned = true;
  job_.input = golden_path("face.png");
  job_.runtime.batch = 1;
  const jobs::BenchmarkReport report = benchmark(job_, {.iterations = 1, .layers = true});
  EXPECT_FALSE(std::filesystem::exists(job_.files.folder));
  ASSERT_TRUE(report.layers);
  EXPECT_EQ(report.layers->steps.size(), 24 + 1 + 24 + 4);
  double gflop = 0;
  for (const jobs::StepTime& step : report.layers->steps) gflop += step.gflop;
  EXPECT_NEAR(gflop, 740, 10);
}

TEST_P(RealNetworks, RefusesAnotherNetworkUnderTheName) {
  provide("photo_detector", "codeformer");
  job_.settings.aligned = true;
  EXPECT_THAT([&] { load_networks(job_); }, test::FailsWith("codeformer.safetensors: this is RetinaFace mobile0.25",
                                                            "not CodeFormer for restoration"));
}
GAN_ON_EACH_DEVICE(RealNetworks);

}  // namespace
}  // namespace gan::restore
