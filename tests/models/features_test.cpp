// LPIPS, VGG16 and Inception against what the public code made of seeded weights, and of the trained VGG16.
#include "pipelines/metrics/features.h"
#include "models/features/inception.h"
#include "models/features/lpips.h"
#include "tests/support/devices.h"
#include "tests/support/feature_weights.h"
#include "tests/support/tensors.h"

namespace gan::test {
namespace {

using enum weights::FixedNetwork;

class FeatureNetworks : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    runtime::choose_target({.device = runtime::DeviceKind::kCpu, .batch = {}, .threads = {}});  // It turns TF32 off.
  }

  static at::Tensor bytes(const std::string& name) {
    return read_pixels(source_path("tests/data/" + name + ".png")).unsqueeze(0).to(device());
  }
  static at::Tensor picture(const std::string& name) {
    return bytes("projection/" + name).permute({0, 3, 1, 2}).div(127.5).sub(1);
  }

  static models::Lpips lpips_in(const std::filesystem::path& folder, at::ScalarType type = at::kFloat) {
    const std::vector<weights::FixedModel> loaded = hub::open_weights({kVgg16Trunk, kLpipsHeads}, folder);
    return {loaded[0], loaded[1], at::TensorOptions(device()).dtype(type)};
  }

  template <typename Network>
  static Network build(weights::FixedNetwork network, const std::filesystem::path& folder) {
    return Network({weights::Weights(hub::open_weights({network}, folder)[0]), device()});
  }

  void expect_lpips(const models::Lpips& lpips, const std::string& prefix, double tolerance = 1e-4,
                    double gradient_tolerance = 2e-3) const {
    constexpr double kLossScale = 4096;
    for (const std::string pair : {"far", "near"}) {
      SCOPED_TRACE(prefix + pair);
      const at::Tensor a = picture(pair + "_a").requires_grad_();
      const at::Tensor terms = lpips.terms(a, lpips.embed(picture(pair + "_b")));
      EXPECT_LE(relative_distance(terms[0], lpips_goldens_.at(prefix + pair + ".terms")), tolerance);
      EXPECT_LE(relative_distance(terms.sum(), lpips_goldens_.at(prefix + pair + ".distance")), tolerance);
      if (!prefix.empty() && pair == "far") continue;
      terms.sum().mul(kLossScale).backward();
      EXPECT_LE(relative_distance(a.grad()[0].div(kLossScale), lpips_goldens_.at(prefix + pair + ".gradient")),
                gradient_tolerance);
    }
  }

  static void expect_vgg_features(const std::filesystem::path& folder, const std::string& golden) {
    const at::Tensor input =
        metrics::resized(bytes("metrics/p256"), 224, metrics::Resize::kTensorFlow).div(127.5).sub(1);
    const at::Tensor expected = read_tensors(source_path("tests/data/metrics/vgg16_features.safetensors")).at(golden);
    EXPECT_LE(largest_difference(build<models::Vgg16>(kVgg16, folder).features(input)[0], expected), 1e-3);
  }

  std::map<std::string, at::Tensor> lpips_goldens_ =
      read_tensors(source_path("tests/data/projection/lpips.safetensors"));
};

TEST_P(FeatureNetworks, LpipsMatchesThePublicCode) {
  const std::filesystem::path folder = recipe_weights({kVgg16Trunk, kLpipsHeads});
  expect_lpips(lpips_in(folder), "");
  for (int stage = 0; const at::Tensor& map : build<models::Vgg16>(kVgg16Trunk, folder).stages(picture("far_a"))) {
    EXPECT_LE(relative_distance(tap_of(map), lpips_goldens_.at(concat("tap.", stage++))), 1e-4);
  }
}

TEST_P(FeatureNetworks, TrainedLpipsMatchesThePublicCode) {
  GAN_SKIP_WITHOUT_TRAINED(kVgg16Trunk);
  GAN_SKIP_WITHOUT_TRAINED(kLpipsHeads);
  expect_lpips(lpips_in(trained_weights()), "trained.");
  // Rounding to float16 moves some activations across their kink, and changes which of a pool's four is the largest.
  if (!on_cpu()) expect_lpips(lpips_in(trained_weights(), at::kHalf), "trained.", 1e-2, 0.15);
}

TEST_P(FeatureNetworks, LpipsTakesGrayAlphaAndAnySize) {
  const models::Lpips lpips = lpips_in(recipe_weights({kVgg16Trunk, kLpipsHeads}));
  const auto distance = [&](const auto& change) {
    return lpips.distance(change(picture("far_a")), lpips.embed(change(picture("far_b"))));
  };
  const at::Tensor gray = distance([](const at::Tensor& x) { return x.slice(1, 0, 1).repeat({1, 3, 1, 1}); });
  EXPECT_LE(relative_distance(distance([](const at::Tensor& x) { return x.slice(1, 0, 2); }), gray), 1e-5);
  const auto enlarged = [](int64_t factor) {
    return [factor](const at::Tensor& x) {
      return x.slice(2, 0, 8).repeat_interleave(factor, 2).repeat_interleave(factor, 3);
    };
  };
  const at::Tensor at_256 = distance(enlarged(4));
  for (const int64_t factor : {8, 16}) EXPECT_LE(relative_distance(distance(enlarged(factor)), at_256), 1e-4);
  EXPECT_LE(relative_distance(distance(enlarged(5)), at_256), 0.2);
  EXPECT_LE(relative_distance(distance(enlarged(1)), distance(enlarged(2))), 1e-5);
}

TEST_P(FeatureNetworks, InceptionMatchesThePublicCodeInEveryMode) {
  using enum metrics::Resize;
  const auto goldens = read_tensors(source_path("tests/data/metrics/inception.safetensors"));
  const std::shared_ptr inception =
      std::make_shared<models::Inception>(build<models::Inception>(kInception, recipe_weights({kInception})));
  const std::array names{"p32", "p64_gray", "p256", "p299", "p500x375", "p1024"};
  for (const metrics::Resize mode : {kTensorFlow, kPyTorch, kClean}) {
    const metrics::FeatureNetworks networks{inception, nullptr, mode, {device(), "test", at::kFloat, 2}, {}};
    metrics::FeatureCollector collector(networks, {.inception = true}, names.size());
    for (const char* name : names) {
      const at::Tensor pictures = bytes(concat("metrics/", name));
      EXPECT_LE(largest_difference(tap_of(metrics::resized(pictures, 299, mode)),
                                   goldens.at(concat(name, ".resized.", name_of(mode)))),
                0.05)
          << name << " " << name_of(mode);
      collector.add(pictures);
    }
    const at::Tensor features = collector.finish().inception;
    for (int64_t row = 0; const char* name : names) {
      const double difference = largest_difference(features[row++], goldens.at(concat(name, ".", name_of(mode))));
      EXPECT_LE(difference, 2e-4) << name << " " << name_of(mode);
      RecordProperty(concat(name, "_", name_of(mode)), concat(difference));
    }
  }

  int taps = 0;
  const models::ForwardHook hook([&](std::string_view layer, auto, const at::Tensor& output) {
    if (layer == "pool") return;
    EXPECT_LE(largest_difference(tap_of(output), goldens.at(concat("tap.", layer))), 2e-3) << layer;
    ++taps;
  });
  const at::Tensor features =
      inception->features(metrics::resized(bytes("metrics/p256"), 299, kTensorFlow).div(128).sub(1));
  EXPECT_EQ(taps, 16);
  EXPECT_LE(largest_difference(inception->logits(features)[0], goldens.at("p256.logits")), 1e-3);
}

TEST_P(FeatureNetworks, Vgg16FeaturesMatchThePublicCode) { expect_vgg_features(recipe_weights({kVgg16}), "p256"); }

TEST_P(FeatureNetworks, TrainedVgg16FeaturesMatchThePublicCode) {
  GAN_SKIP_WITHOUT_TRAINED(kVgg16);
  expect_vgg_features(trained_weights(), "trained.p256");
}
GAN_ON_EACH_DEVICE(FeatureNetworks);

}  // namespace
}  // namespace gan::test
