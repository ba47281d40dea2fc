// The networks in float16 and in CUDA graphs, against the same networks in float32.
#include <ATen/ops/stack.h>

#include "imaging/warp.h"
#include "models/faces/codeformer.h"
#include "pipelines/restore/alignment.h"
#include "pipelines/restore/face_finder.h"
#include "tests/pipelines/restore/goldens.h"
#include "tests/support/captured_log.h"
#include "tests/support/recipe.h"
#include "weights_convert/convert.h"

namespace gan::restore {
namespace {

using runtime::Precision;

/// Of values from 0 to 255, once they are bytes.
double psnr(const at::Tensor& actual, const at::Tensor& expected) {
  const auto bytes = [](const at::Tensor& x) { return x.to(at::kFloat).round().clamp(0, 255); };
  return 10 * std::log10(255 * 255 / bytes(actual).sub(bytes(expected)).square().mean().item<double>());
}

double share_equal(const at::Tensor& a, const at::Tensor& b) { return a.eq(b).to(at::kFloat).mean().item<double>(); }

class Float16 : public test::OnGpu {
 protected:
  Float16() { job_.weights_dir = folder_.path(); }

  static checkpoint::Arrays tensors_of(const std::string& recipe) {
    return test::expand_recipe(test::golden_path(recipe + ".json"));
  }

  void provide(const checkpoint::Arrays& tensors, const std::string& stem) const {
    checkpoint::write_safetensors(folder_ / (stem + ".safetensors"), tensors);
  }

  std::shared_ptr<const Networks> in(Precision precision) {
    job_.runtime.precision = precision;
    return load_networks(job_);
  }

  /// The drawn face, turned a little further in each.
  static at::Tensor drawn_faces(int count, int first = 0) {
    std::vector<at::Tensor> faces;
    for (int i = first; i < first + count; ++i) {
      faces.push_back(cut_crop(test::golden_picture("face", device()), {std::polar(1.0, 0.01 * i), 0}));
    }
    return at::stack(faces);
  }

  void expect_like_float32(const at::Tensor& crops) const {
    runtime::choose_target({.batch = {}, .threads = {}});
    const weights::FixedModel model{"test", weights::FixedNetwork::kRestoration, tensors_of("restoration")};
    const models::CodeFormer precise(model, device());
    const models::CodeFormer fast(model, at::TensorOptions(device()).dtype(at::kHalf));
    const at::Tensor faces = crops.permute({0, 3, 1, 2}).div(127.5).sub(1);
    const models::CodeFormer::Encoding expected = precise.encode(faces);
    models::CodeFormer::Encoding actual = fast.encode(faces);
    const double agreement = share_equal(actual.logits.argmax(2), expected.logits.argmax(2));
    RecordProperty("codes", std::to_string(agreement));
    EXPECT_GE(agreement, 0.99);

    actual.logits = expected.logits;
    for (const double fidelity : {0.0, 0.5, 1.0}) {
      const auto shades = [&](const models::CodeFormer& network, const models::CodeFormer::Encoding& encoding) {
        return network.generate(encoding, fidelity).to(at::kFloat).add(1).mul(127.5);
      };
      const at::Tensor ours = shades(fast, actual);
      const at::Tensor wanted = shades(precise, expected);
      double worst = INFINITY;
      for (int64_t i = 0; i < crops.size(0); ++i) worst = std::min(worst, psnr(ours[i], wanted[i]));
      RecordProperty("psnr_w" + std::to_string(fidelity), std::to_string(worst));
      EXPECT_GE(worst, 45) << fidelity;
    }
  }

  test::TempDir folder_;
  Job job_;
};

TEST_F(Float16, ChoosesTheCodesOfFloat32ForDrawnFaces) { expect_like_float32(drawn_faces(20)); }

TEST_F(Float16, ChoosesTheCodesOfFloat32ForRealFaces) {
  GAN_SKIP_WITHOUT_SHARED();
  provide(convert::open_fixed_model(test::shared_path("real/retinaface/mobilenet0.25_Final.pth"),
                                    weights::FixedNetwork::kMobileDetector)
              .tensors,
          "detection_mobilenet0.25_Final");
  job_.settings.mobile_detector = job_.settings.detect_only = true;
  const auto networks = in(Precision::kAuto);
  std::vector<at::Tensor> crops;
  for (const std::string name : {"astronaut.png", "pilots.jpg", "solvay_1927.jpg"}) {
    const at::Tensor photo =
        test::read_pixels(test::shared_path("real/faces/" + name)).to(device()).expand({-1, -1, 3});
    for (const Detection& face : find_faces(*networks, photo, job_.settings)) {
      crops.push_back(cut_crop(photo, alignment(face.landmarks).value()));
    }
  }
  ASSERT_GE(crops.size(), 20);
  RecordProperty("crops", static_cast<int>(crops.size()));
  expect_like_float32(at::stack(crops));
}

TEST_F(Float16, ParsesAndUpsamplesAsFloat32DoesAndDetectsInIt) {
  provide(tensors_of("restoration"), "codeformer");
  provide(tensors_of("photo_detector"), "detection_mobilenet0.25_Final");
  provide(tensors_of("parsenet"), "parsing_parsenet");
  provide(tensors_of("rrdbnet_x2"), "RealESRGAN_x2plus");
  job_.settings.mobile_detector = job_.settings.upsample_faces = true;
  const auto fast = in(Precision::kFp16);
  const auto precise = in(Precision::kFp32);
  const at::Tensor faces = drawn_faces(2);
  const double classes = share_equal(fast->parse(faces), precise->parse(faces));
  const double upsampled =
      psnr(fast->upscaler.network(faces.to(at::kFloat)), precise->upscaler.network(faces.to(at::kFloat)));
  RecordProperty("classes", std::to_string(classes));
  RecordProperty("psnr", std::to_string(upsampled));
  EXPECT_GE(classes, 0.99);
  EXPECT_GE(upsampled, 45);
  EXPECT_TRUE(fast->detect(faces).equal(precise->detect(faces)));
}

TEST_F(Float16, AGraphGivesWhatLaunchesDo) {
  provide(tensors_of("restoration"), "codeformer");
  job_.settings.aligned = true;
  job_.runtime.batch = 2;
  const auto networks = in(Precision::kAuto);
  const std::array inputs{drawn_faces(2), drawn_faces(2, 2).to(at::kFloat), drawn_faces(1)};
  std::vector<at::Tensor> launched;
  for (const at::Tensor& faces : inputs) launched.push_back(networks->restore(faces));
  for (int round = 0; round < kBatchesBeforeAGraph; ++round) {
    for (size_t i = 0; i < inputs.size(); ++i) EXPECT_TRUE(networks->restore(inputs[i]).equal(launched[i])) << round;
  }
}

TEST_F(Float16, AFaceThatOverflowsIsRestoredAgainInFloat32) {
  checkpoint::Arrays tensors = tensors_of("restoration");
  // Mid-gray is 0 to the network, and so stays in range.
  tensors["encoder.blocks.0.weight"] = checkpoint::make_array({64, 3, 3, 3}, std::vector<float>(size_t{64} * 27, 1e4));
  provide(tensors, "codeformer");
  job_.settings.aligned = true;
  const at::Tensor faces = drawn_faces(2).to(at::kFloat);
  faces[0].fill_(127.5);
  const at::Tensor in_range = in(Precision::kAuto)->restore(faces[0].repeat({2, 1, 1, 1}));

  at::Tensor restored;
  for (const Precision precision : {Precision::kFp16, Precision::kAuto}) {
    const auto networks = in(precision);
    EXPECT_THAT(test::captured_log([&] { restored = networks->restore(faces); }),
                testing::HasSubstr("beyond the range of fp16"));
    EXPECT_TRUE(restored[0].equal(in_range[0]));
  }
  EXPECT_TRUE(test::within(restored[1], in(Precision::kFp32)->restore(faces.narrow(0, 1, 1))[0], 1e-2));

  const auto networks = in(Precision::kAuto);
  EXPECT_THAT(test::captured_log([&] { networks->restore(faces[1].repeat({4, 1, 1, 1})); }),
              testing::HasSubstr("the rest are made in fp32"));
  EXPECT_TRUE(test::within(networks->restore(faces), in(Precision::kFp32)->restore(faces), 1e-2));
}

}  // namespace
}  // namespace gan::restore
