#include "pipelines/project/job.h"

#include <ATen/ops/zeros.h>

#include "media/video.h"
#include "pipelines/project/result_files.h"
#include "tests/support/feature_weights.h"
#include "tests/support/job_on_device.h"
#include "tests/support/latent_file.h"
#include "tests/weights/tiny_stylegan2.h"
#include "weights/model_folder.h"

namespace gan::test {
namespace {

namespace fs = std::filesystem;
using project::Method;
using testing::ElementsAre;
using testing::HasSubstr;
using enum weights::FixedNetwork;

class Projecting : public JobOnDevice<project::Job> {
 protected:
  void SetUp() override {
    JobOnDevice::SetUp();
    job.weights_dir = recipe_weights({kVgg16Trunk, kLpipsHeads});
    job.network = checkpoint("sg2.pkl");
    job.target = checkpoint("sg2_seed1.png");
    job.settings.steps = 10;
  }

  int64_t run() { return project::run(job, observer()); }
  double found(const char* key, size_t output = 0) const { return outputs.at(output).details.at(key); }

  checkpoint::Array latents() const { return test::read_latent_file(outputs.at(0).companion); }

  /// How far proj.png is from what rendering makes of the saved latent.
  int levels_off(std::optional<models::NoiseMode> noise = std::nullopt) {
    generate::ImagesJob again = rendering(job.network, "", "again");
    again.request.latents = {generate::LatentSpace::kW, std::vector{outputs.at(0).companion}};
    again.request.settings.noise_mode = noise;
    render(again);
    return difference(folder / "again/proj00.png", outputs.at(0).path).worst;
  }
};

TEST_P(Projecting, FindsARenderedPictureAgain) {
  job.target = checkpoint("sg2_seed2.png");
  job.settings.steps = 60;
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(names_in(job.files.folder), ElementsAre("compare.png", "proj.png", "projected_w.npz", "target.png"));
  EXPECT_EQ(difference(job.files.folder / "target.png", job.target).worst, 0);
  EXPECT_GT(found("psnr"), 35);
  EXPECT_NEAR(found("psnr"), difference(outputs[0].path, job.target).psnr, 1e-3);
  EXPECT_EQ(read_png(job.files.folder / "compare.png").width, 128);
  EXPECT_LE(levels_off(), 1);
}

TEST_P(Projecting, GainsOnEveryKindOfModelByBothMethodsInBothSpaces) {
  weights::save_model(tiny_stylegan2({weights::Connections::kSkip, 3, 5}), folder / "wide");
  job.target = source_path("tests/data/metrics/p500x375.png");
  for (const std::string& network :
       {checkpoint("sg3_gray.pkl"), checkpoint("sg3_r_cond.pkl"), checkpoint("sg2_ada_cond.pkl"),
        checkpoint("sg2_resnet.pkl"), (folder / "wide").string()}) {
    SCOPED_TRACE(network);
    job.network = network;
    job.settings.method = job.settings.method == Method::kAdam ? Method::kLbfgs : Method::kAdam;
    job.settings.w_plus = network.find("cond") != std::string::npos;
    job.settings.steps = 1;
    ASSERT_EQ(run(), 0);
    const double first = found("lpips");
    job.settings.steps = 20;
    ASSERT_EQ(run(), 0);
    EXPECT_LT(found("lpips"), first);
    EXPECT_LE(levels_off(), 1);
    const checkpoint::Array ws = latents();
    const auto row = [&](int64_t i) { return ws.values().subspan(i * ws.shape[2], ws.shape[2]); };
    EXPECT_NE(std::ranges::equal(row(0), row(1)), job.settings.w_plus);
  }
}

TEST_P(Projecting, FittedNoiseIsSavedRenderedAndStartedFrom) {
  job.settings.method = Method::kAdam;
  ASSERT_EQ(run(), 0);
  EXPECT_EQ(generate::read_fitted_noise(outputs[0].companion).size(), 9);
  EXPECT_LE(levels_off(), 1);
  EXPECT_GT(levels_off(models::NoiseMode::kConst), 3);

  // Latents with noise and without share a job, and a later file's noise is its own.
  render([&] {
    generate::ImagesJob plain = rendering(job.network, "1", "plain");
    plain.save_latents = true;
    return plain;
  }());
  generate::ImagesJob both = rendering(job.network, "", "both");
  both.request.latents = {generate::LatentSpace::kW, std::vector{folder / "plain/seed0001.npz", outputs[0].companion,
                                                                 folder / "plain/seed0001.npz"}};
  render(both);
  EXPECT_LE(difference(folder / "both/proj01.png", outputs[0].path).worst, 1);
  EXPECT_LE(difference(folder / "both/proj02.png", folder / "plain/seed0001.png").worst, 1);

  job.start = outputs[0].companion;
  job.target = folder / "first.png";
  fs::copy_file(outputs[0].path, job.target);
  job.settings = {};
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(outputs.at(0).error, HasSubstr("is not replaced"));
  job.files.folder = folder / "second";
  job.runtime.precision = runtime::Precision::kFp32;
  ASSERT_EQ(run(), 0);
  EXPECT_GT(found("psnr"), 50);
  EXPECT_LT(found("steps"), 150);
  EXPECT_LE(levels_off(), 1);
}

TEST_P(Projecting, AFolderGoesInBatchesPastABadPictureAndResumes) {
  job.target = folder / "photos";
  fs::create_directory(job.target);
  for (const char* seed : {"1", "2", "3"})
    fs::copy_file(checkpoint(concat("sg2_seed", seed, ".png")), job.target / concat(seed, ".png"));
  write_bytes(job.target / "2b.jpg", "no picture");
  job.runtime.batch = 2;
  job.runtime.precision = runtime::Precision::kFp32;
  job.settings.steps = 8;
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(names_in(job.files.folder), ElementsAre("1", "2", "3"));
  ASSERT_EQ(outputs.size(), 4);
  EXPECT_THAT(outputs[2].error, HasSubstr("2b.jpg"));
  const std::array in_batches{found("lpips", 1), found("lpips", 3)};

  job.files.resume = true;
  fs::remove(job.files.folder / "3/compare.png");
  EXPECT_EQ(run(), 1);
  EXPECT_TRUE(outputs.at(0).skipped && outputs.at(1).skipped && !outputs.at(3).skipped);

  job.files = {.folder = folder / "shard", .shard = {1, 2}};
  job.runtime.batch = 1;
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(names_in(job.files.folder), ElementsAre("2", "3"));
  for (size_t i = 0; i < 2; ++i) EXPECT_NEAR(found("lpips", i) / in_batches[i], 1, 0.05);
}

TEST_P(Projecting, AnotherTargetsResultsAreKeptAndTheTargetIsNeverReplaced) {
  job.settings.steps = 1;
  ASSERT_EQ(run(), 0);
  const std::string first = read_bytes(outputs[0].companion);
  job.target = checkpoint("sg2_seed2.png");
  ASSERT_EQ(run(), 0);
  EXPECT_EQ(read_bytes(job.files.folder / "projected_w.npz.~1~"), first);
  job.target = job.files.folder / "target.png";
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(outputs.at(0).error, HasSubstr("is not replaced"));
}

TEST_P(Projecting, AnUnfinishedSearchKeepsTheEarlierLatentsOnce) {
  job.settings.steps = 1;
  ASSERT_EQ(run(), 0);
  const std::string finished = read_bytes(outputs[0].companion);
  project::ResultFiles files(job, {}, {});
  const at::Tensor pixels = at::zeros({4, 4, 3}, at::kByte);
  for (int save = 0; save < 2; ++save)
    files.write(outputs[0], pixels, {at::zeros({2, 8}), {}, pixels, 1, 1, 1}, /*complete=*/false);
  EXPECT_THAT(names_in(job.files.folder),
              ElementsAre("compare.png", "proj.png", "projected_w.npz", "projected_w.npz.~1~", "target.png"));
  EXPECT_EQ(read_bytes(job.files.folder / "projected_w.npz.~1~"), finished);
}

TEST_P(Projecting, IsDeterministicWhenAskedAndFollowsItsSeed) {
  job.runtime.deterministic = true;
  job.settings.method = Method::kAdam;
  const auto file = [&] {
    EXPECT_EQ(run(), 0);
    return read_bytes(outputs.at(0).companion);
  };
  const std::string first = file();
  EXPECT_TRUE(file() == first);
  const double lpips = found("lpips");
  job.settings.seed = 1;
  file();
  EXPECT_NE(found("lpips"), lpips);
}

TEST_P(Projecting, AVideoHasAFrameForEachStep) {
  try {
    media::check_encoder("proj.mp4");
  } catch (const UserError&) {
    GTEST_SKIP() << "no ffmpeg";
  }
  job.save_video = true;
  job.settings.steps = 4;
  ASSERT_EQ(run(), 0);
  media::VideoReader video(job.files.folder / "proj.mp4");
  int frames = 0;
  for (; const std::optional<media::Picture> frame = video.next(); ++frames) EXPECT_EQ(frame->width, 128);
  EXPECT_EQ(frames, 4);

  job.target = checkpoint("sg2_seed2.png");
  job.save_video = false;
  ASSERT_EQ(run(), 0);
  job.save_video = job.files.resume = true;
  ASSERT_EQ(run(), 0);
  EXPECT_FALSE(outputs.at(0).skipped) << "the video was of the other target";
}

TEST_P(Projecting, WhatIsMissingOrWrongIsNamed) {
  job.network = checkpoint("sg3_r_cond.pkl");
  job.settings.label = 99;
  EXPECT_THAT([&] { run(); }, FailsWith("no class 99"));
  job.settings.label = 3;
  job.weights_dir = folder.path();
  EXPECT_THAT([&] { run(); }, FailsWith("model.safetensors", "as vgg16.safetensors", "as lpips_vgg.pth"));
  job.target = folder / "absent.png";
  EXPECT_THAT([&] { run(); }, FailsWith("absent.png", "--target"));
  job.target = job.files.folder = folder.path();
  job.recursive = true;
  EXPECT_THAT([&] { run(); }, FailsWith("--recursive", "another --outdir"));
}

TEST_P(Projecting, AlignsTheLargestFaceWithTheTrainedDetector) {
  GAN_SKIP_WITHOUT_SHARED();
  const fs::path weights = folder / "weights";
  fs::create_directory(weights);
  for (const char* name : {"vgg16.safetensors", "lpips_vgg.pth"})
    fs::create_symlink(job.weights_dir / name, weights / name);
  fs::create_symlink(fs::absolute(shared_path("real/retinaface/mobilenet0.25_Final.pth")),
                     weights / "detection_mobilenet0.25_Final.pth");
  job.weights_dir = weights;
  job.align = true;
  job.settings.steps = 1;
  job.target = shared_path("real/faces/astronaut.png");
  ASSERT_EQ(run(), 0);
  // The middle of the crop is the middle of the square that the photo's known landmarks give.
  const Picture crop = read_png(job.files.folder / "target.png"), photo = read_png(job.target);
  const auto mean_round = [](const Picture& picture, double x, double y, double radius) {
    double sum = 0, count = 0;
    for (int64_t row = std::llround(y - radius); row < std::llround(y + radius); ++row) {
      for (int64_t column = std::llround(x - radius); column < std::llround(x + radius); ++column, ++count) {
        sum += picture.pixels[(row * picture.width + column) * picture.channels + 1];
      }
    }
    return sum / count;
  };
  for (const double x : {-0.5, 0.0, 0.5}) {
    for (const double y : {-0.5, 0.0, 0.5}) {
      const double expected =
          mean_round(photo, 225.855 + 84.632 * x - 3.002 * y, 106.055 + 84.632 * y + 3.002 * x, 84.7 / 4);
      EXPECT_NEAR(mean_round(crop, 32 + 32 * x, 32 + 32 * y, 8), expected, 6) << x << " " << y;
    }
  }
  job.target = source_path("tests/data/demo/seed0.png");
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(outputs.at(0).error, HasSubstr("no face"));
}

TEST_P(Projecting, TheDemosPicturesReach44DecibelsAndBeatNvidiasMethod) {
  if (on_cpu()) GTEST_SKIP() << "takes hours on a CPU";
  GAN_SKIP_WITHOUT_TRAINED(kVgg16Trunk);
  GAN_SKIP_WITHOUT_TRAINED(kLpipsHeads);
  render(rendering("", "0-7", "targets"));
  job.network = "";
  job.target = folder / "targets";
  job.weights_dir = trained_weights();
  std::array<double, 2> mean_lpips{};
  for (const Method method : {Method::kLbfgs, Method::kAdam}) {
    job.settings = {.method = method, .steps = {}, .label = {}};
    ASSERT_EQ(run(), 0);
    for (size_t i = 0; i < 8; ++i) {
      mean_lpips.at(static_cast<size_t>(method)) += found("lpips", i) / 8;
      EXPECT_TRUE(method == Method::kAdam || found("psnr", i) >= 44) << i << ": " << found("psnr", i);
    }
  }
  EXPECT_LT(mean_lpips[0], mean_lpips[1]);
}
GAN_ON_EACH_DEVICE(Projecting);

}  // namespace
}  // namespace gan::test
