// Each network against the original's results for the same random weights.
#include <ATen/ops/arange.h>
#include <ATen/ops/tensor.h>

#include "models/faces/codeformer.h"
#include "models/faces/parsenet.h"
#include "models/faces/retinaface.h"
#include "models/upscalers/rrdbnet.h"
#include "pipelines/restore/detection.h"
#include "tests/pipelines/restore/goldens.h"
#include "tests/support/recipe.h"

namespace gan::test {
namespace {

using weights::FixedNetwork;

class FixedNetworks : public OnDevice {
 protected:
  void load(const std::string& name, FixedNetwork network) {
    runtime::choose_target(
        {.device = on_cpu() ? runtime::DeviceKind::kCpu : runtime::DeviceKind::kCuda, .batch = {}, .threads = {}});
    model_ = {name, network, expand_recipe(golden_path(name + ".json"))};
    goldens_ = read_goldens(name);
  }

  models::Site root() const { return {weights::Weights(model_), device()}; }

  static at::Tensor batch_of(const at::Tensor& picture) {
    return picture.permute({2, 0, 1}).unsqueeze(0).to(at::kFloat);
  }
  static at::Tensor face(const std::string& name) {
    return batch_of(golden_picture(name, device()).expand({-1, -1, 3})).div(127.5).sub(1);
  }

  /// Keeps the values of each part's result that the goldens have.
  models::ForwardHook::Function sampler() {
    return [this](std::string_view layer, std::string_view /*step*/, const at::Tensor& result) {
      const at::Tensor chosen =
          at::arange(1024, result.options().dtype(at::kLong)).mul(1000003).remainder(result.numel());
      taps_[std::string(layer)] = result.take(chosen);
    };
  }

  /// `ours` names the part that stands for one of the original's, where the two differ.
  void expect_taps(double tolerance, const std::map<std::string, std::string>& ours = {}) const {
    for (const auto& [key, expected] : goldens_) {
      if (!key.starts_with("tap.")) continue;
      const std::string name = ours.contains(key.substr(4)) ? ours.at(key.substr(4)) : key.substr(4);
      ASSERT_TRUE(taps_.contains(name)) << name;
      EXPECT_TRUE(within(taps_.at(name), expected, tolerance)) << name;
    }
  }

  /// The taps are those of the first fidelity.
  void expect_codeformer(const std::string& input, const std::vector<std::string>& fidelities) {
    const models::CodeFormer network(model_, device());
    std::optional<models::ForwardHook> taps(std::in_place, sampler());
    const models::CodeFormer::Encoding encoding = network.encode(face(input));
    EXPECT_TRUE(within(encoding.latent[0].slice(0, 0, std::nullopt, 4), goldens_["latent"], 2e-3));
    EXPECT_TRUE(within(encoding.logits[0].slice(0, 0, std::nullopt, 17), goldens_["logits"], 2e-3));
    EXPECT_TRUE(within(encoding.logits[0].argmax(1), goldens_["codes"], 0));
    const at::Tensor best_two = std::get<0>(encoding.logits[0].topk(2, 1));
    EXPECT_TRUE(within(best_two.select(1, 0).sub(best_two.select(1, 1)), goldens_["margin"], 4e-3));
    for (const std::string& fidelity : fidelities) {
      const at::Tensor y = network.generate(encoding, std::stod(fidelity));
      EXPECT_TRUE(within(every_seventh(y[0], 1), goldens_["output.w" + fidelity], 1e-3)) << fidelity;
      taps.reset();
    }
    // The last convolution of each half applies its norm as it reads, so the norm's output exists only within that.
    for (const char* norm : {"tap.encoder.blocks.23", "tap.generator.blocks.23"}) goldens_.erase(norm);
    expect_taps(2e-3);
  }

  void expect_detector(const std::map<std::string, std::string>& last_parts) {
    const models::RetinaFace network(root());
    const at::Tensor picture = golden_picture("small", device());
    const models::ForwardHook taps(sampler());
    const at::Tensor rows = network.forward(batch_of(picture));
    EXPECT_TRUE(within(rows[0].narrow(1, 0, 4), goldens_["boxes"], 2e-4));
    EXPECT_TRUE(within(rows[0].select(1, 4), goldens_["scores"], 2e-4));
    EXPECT_TRUE(within(rows[0].narrow(1, 5, 10), goldens_["landmarks"], 2e-4));
    expect_taps(2e-4, last_parts);

    restore::Networks networks = no_networks(device());
    networks.detect = [&](const at::Tensor&) { return at::Tensor(rows); };
    const auto faces = test::faces_in(networks, picture);
    const at::Tensor& expected = goldens_["detections"];
    ASSERT_EQ(faces.size(), expected.size(0));
    EXPECT_TRUE(std::ranges::is_sorted(faces, std::greater(), &restore::Detection::score));
    for (const auto& found : faces) {
      std::vector row{found.top_left.real(), found.top_left.imag(), found.bottom_right.real(),
                      found.bottom_right.imag(), found.score};
      for (const imaging::Point& point : found.landmarks) row.insert(row.end(), {point.real(), point.imag()});
      EXPECT_LE(expected.sub(at::tensor(row)).abs().amax(1).min().item<double>(), 0.01);
    }
  }

  weights::FixedModel model_;
  std::map<std::string, at::Tensor> goldens_, taps_;
};

TEST_P(FixedNetworks, Restoration) {
  load("restoration", FixedNetwork::kRestoration);
  expect_codeformer("face", {"0.5", "0.0", "1.0"});
}

TEST_P(FixedNetworks, Colorization) {
  GAN_SKIP_WITHOUT_SHARED();
  load("colorization", FixedNetwork::kColorization);
  expect_codeformer("face_gray", {"0.0"});
}

TEST_P(FixedNetworks, Inpainting) {
  GAN_SKIP_WITHOUT_SHARED();
  load("inpainting", FixedNetwork::kInpainting);
  expect_codeformer("face_masked", {"1.0"});
}

TEST_P(FixedNetworks, ResNetDetector) {
  load("retinaface_resnet50", FixedNetwork::kResNetDetector);
  expect_detector({{"body.layer1", "body.layer1.2"},
                   {"body.layer2", "body.layer2.3"},
                   {"body.layer3", "body.layer3.5"},
                   {"body.layer4", "body.layer4.2"}});
}

TEST_P(FixedNetworks, MobileDetector) {
  load("retinaface_mobile025", FixedNetwork::kMobileDetector);
  expect_detector(
      {{"body.stage1", "body.stage1.5.3"}, {"body.stage2", "body.stage2.5.3"}, {"body.stage3", "body.stage3.1.3"}});
}

TEST_P(FixedNetworks, Parser) {
  load("parsenet", FixedNetwork::kParser);
  const models::ForwardHook taps(sampler());
  const at::Tensor logits = models::ParseNet(root()).forward(face("face"))[0].cpu();
  EXPECT_TRUE(within(logits.slice(1, 0, std::nullopt, 73).slice(2, 0, std::nullopt, 7), goldens_["logits"], 5e-4));
  expect_taps(5e-4, {{"encoder.0", "encoder.0.conv2d"}});
  const at::Tensor labels = logits.argmax(0);
  EXPECT_EQ(every_seventh(labels).ne(goldens_["labels"]).logical_and(goldens_["margin"].gt(1e-3)).sum().item<int>(), 0);
  EXPECT_LE(labels.ne(golden_picture("parsenet_labels").squeeze(2)).to(at::kFloat).mean().item<double>(), 1e-3);
}

TEST_P(FixedNetworks, Upsampler) {
  load("rrdbnet_x2", FixedNetwork::kUpsampler);
  const models::RrdbNet network(root(), weights::upscaler_plan(model_.architecture, model_.tensors));
  const at::Tensor picture = golden_picture("tiny", device());
  {
    const models::ForwardHook taps(sampler());
    EXPECT_TRUE(within(network.forward(batch_of(picture.slice(0, 0, 36).slice(1, 0, 100)).div(255))[0],
                       goldens_["output"], 2e-4));
  }
  // The original's are from before the activation, which we fuse.
  for (const char* key : {"tap.conv_up1", "tap.conv_up2", "tap.conv_hr"})
    goldens_[key] = goldens_[key].maximum(goldens_[key].mul(0.2));
  expect_taps(2e-4);

  restore::Networks networks = no_networks(device());
  networks.upscaler = upscale::load_upscaler(model_, {device(), "", at::kFloat, 1}, {});
  EXPECT_TRUE(within(networks.upsample({picture}, 2, 0)[0], goldens_["whole_x2"], 1));
  EXPECT_TRUE(within(networks.upsample({picture}, 2, 32)[0], goldens_["tile32_x2"], 1));
  EXPECT_TRUE(within(networks.upsample({picture}, 3, 0)[0], goldens_["whole_x3"], 2));
  networks.upscaler.pixels_at_once = 320'000;
  EXPECT_TRUE(within(networks.upsample({picture}, 2, 32)[0], goldens_["tile32_x2"], 1));

  // Two crops with a gutter between them, beside the first one alone.
  const at::Tensor pair = batch_of(picture.slice(0, 0, 12).slice(1, 0, 34)).div(255);
  const at::Tensor mask = pair.new_ones({1, 1, 12, 34});
  mask.slice(3, 16, 18).zero_();
  const auto own = [](const at::Tensor& result) {
    return result.slice(3, 0, 2 * (16 - models::RrdbNet::kReachOfHead));
  };
  const at::Tensor alone = own(network.forward(pair.slice(3, 0, 16)));
  EXPECT_TRUE(within(own(network.forward(pair.mul(mask), mask)), alone, 2e-5));
  EXPECT_FALSE(within(own(network.forward(pair.mul(mask))), alone, 2e-5));
}

TEST_P(FixedNetworks, TilesShareSheetsAndBatchesAndEachGoesBackToItsPicture) {
  restore::Networks networks = no_networks(device());
  networks.upscaler.pixels_at_once = 1'280'000;
  std::vector<std::vector<int64_t>> batches;
  networks.upscaler.network = [&](const at::Tensor& tiles) {
    batches.push_back(tiles.sizes().vec());
    return tiles.repeat_interleave(2, 1).repeat_interleave(2, 2);
  };
  const at::Tensor values = at::arange(4 * 512 * 512 * 3, at::TensorOptions(device())).remainder(251).to(at::kByte);
  std::vector<at::Tensor> pictures = values.view({4, 512, 512, 3}).unbind();
  // This one's last column of tiles leaves the one before it too short a margin for a gutter.
  pictures.push_back(values.slice(0, 0, 9 * 803 * 3).view({9, 803, 3}));
  const std::vector<at::Tensor> doubled = networks.upsample(pictures, 2, 400);
  for (size_t i = 0; i < pictures.size(); ++i) {
    EXPECT_TRUE(doubled.at(i).equal(pictures[i].repeat_interleave(2, 0).repeat_interleave(2, 1))) << i;
  }
  EXPECT_EQ(batches, (decltype(batches){{1, 10, 44, 3}, {1, 10, 886, 4}, {3, 594, 594, 4}, {1, 594, 594, 4}}));

  networks.upscaler.network = [fits = networks.upscaler.network](const at::Tensor& tiles) {
    if (tiles.numel() > 440 * 440 * 3) throw std::bad_alloc();
    return fits(tiles);
  };
  EXPECT_TRUE(networks.upsample({pictures[0]}, 2, 400)[0].equal(doubled[0]));
  EXPECT_THROW(networks.upsample({pictures[0]}, 2, 0), std::bad_alloc);
}
GAN_ON_EACH_DEVICE(FixedNetworks);

}  // namespace
}  // namespace gan::test
