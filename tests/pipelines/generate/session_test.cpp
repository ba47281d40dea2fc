// Batches, and what becomes of models at the edge of float16's range.
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/system.h"
#include "tests/pipelines/generate/support.h"
#include "tests/support/captured_log.h"

namespace gan::test {
namespace {

using runtime::Precision;
using testing::HasSubstr;

weights::StyleGan3Model small_model() { return stylegan3_network(source_path("tests/data/checkpoints/sg3_t.pkl")); }

/// Replaces element i of a tensor of layer `index` by change(i, value).
void edit_layer(weights::StyleGan3Model& model, size_t index, const std::string& name,
                const std::function<double(int64_t, double)>& change) {
  test::edit(model.tensors.at("synthesis." + model.architecture.layers.at(index).name + "." + name), change);
}

void scale_layer(weights::StyleGan3Model& model, size_t index, const std::string& name, double factor) {
  edit_layer(model, index, name, [&](int64_t, double value) { return value * factor; });
}

class Batches : public OnDevice {};

TEST_P(Batches, ASeedIsTheSameAloneInAFullBatchAndInTheLastOne) {
  for (const char* name : {"sg3_t.pkl", "sg2.pkl"}) {
    const weights::GeneratorModel model = hub::open_network(source_path("tests/data/checkpoints/") / name);
    runtime::Options options = options_on(device(), Precision::kAuto);
    options.batch = 3;
    const int last = on_cpu() ? 6 : 120;  // on a GPU, enough for a graph
    const std::vector<Bytes8> batched = render(model, "0-" + std::to_string(last), options);
    ASSERT_EQ(batched.size(), last + 1U);
    for (const int seed : {0, 4, 5, last}) {
      EXPECT_LE(compare(render(model, std::to_string(seed), options).at(0), batched[seed]).worst, 1) << seed;
    }
    EXPECT_GT(compare(batched[4], batched[5]).worst, 10);
  }
}

TEST_P(Batches, DeterministicGivesTheSameBytes) {
  const weights::StyleGan3Model model = stylegan3_network("");
  runtime::Options options = options_on(device(), Precision::kAuto);
  options.deterministic = true;
  for (const std::optional<int> batch : {std::optional<int>(), std::optional(2)}) {
    options.batch = batch;
    const std::vector<Bytes8> batched = render(model, on_cpu() ? "0-2" : "3-80,0-2", options);
    EXPECT_TRUE(render(model, "1", options).at(0) == batched.end()[-2]);
    EXPECT_TRUE(render(model, "2", options).at(0) == batched.back());
  }
}

TEST_P(Batches, RgbaComesOutWithFourChannels) {
  weights::StyleGan3Model model = small_model();
  const Bytes8 rgb = render(model, "1", options_on(device())).at(0);
  add_alpha(model);
  Bytes8 expected;
  for (size_t i = 0; i < rgb.size(); i += 3) expected.insert(expected.end(), {rgb[i], rgb[i + 1], rgb[i + 2], rgb[i]});
  EXPECT_LE(compare(render(model, "1", options_on(device())).at(0), expected).worst, 1);
}

TEST_P(Batches, ANaNWeightGivesNoPicture) {
  weights::StyleGan3Model model = small_model();
  edit_layer(model, 3, "weight", [](int64_t i, double value) { return i == 7 ? std::nan("") : value; });
  EXPECT_THAT(render(model, "0-1", options_on(device(), Precision::kAuto)), testing::Each(testing::IsEmpty()));
}

TEST_P(Batches, AFilterTooLargeToTravelWithALaunch) {
  weights::StyleGan3Model model = small_model();
  const Bytes8 expected = render(model, "0", options_on(device())).at(0);
  // The same filter, as a 2-D one with a rim of 3 zeros.
  weights::StyleGan3Layer& layer = model.architecture.layers.front();
  checkpoint::Array& filter = model.tensors.at("synthesis." + layer.name + ".down_filter");
  std::vector<float> taps(18 * 18);
  for (int i = 0; i < 12 * 12; ++i)
    taps[(i / 12 + 3) * 18 + i % 12 + 3] = filter.data.get()[i / 12] * filter.data.get()[i % 12];
  filter = checkpoint::make_array({18, 18}, taps);
  layer.radial = true;
  layer.down_taps = 18;
  for (int64_t& side : layer.padding) side += 3;

  runtime::Options options = options_on(device());
  options.batch = 1;
  EXPECT_LE(compare(render(model, on_cpu() ? "0" : "1-40,0", options).back(), expected).worst, 1);
}
GAN_ON_EACH_DEVICE(Batches);

using Tuning = OnGpu;

TEST_F(Tuning, ChangesAPictureByAtMostOneLevel) {
  const weights::StyleGan3Model model = stylegan3_network("");
  runtime::Options options = options_on(device(), Precision::kAuto);
  options.batch = 4;
  const std::vector<Bytes8> untuned = render(model, "0-3", options);
  const auto expect_close = [&](const std::vector<Bytes8>& tuned) {
    for (size_t i = 0; i < untuned.size(); ++i) EXPECT_LE(compare(tuned.at(i), untuned[i]).worst, 1);
  };
  expect_close(render(model, "0-3", options, {}, /*planned_pictures=*/1 << 30));

  // Whatever was measured, the widest padding must do as well.
  const std::filesystem::path file = *cache_folder() / "tuning.json";
  nlohmann::json cache = nlohmann::json::parse(read_bytes(file));
  ASSERT_GE(cache.front().size(), 8U);
  for (const auto& [key, form] : cache.front().items()) {
    const auto widest = [&, &text = key](size_t at) { return (std::stoi(text.substr(at + 1)) + 63) / 64 * 64; };
    form = concat(widest(key.rfind(' ')), ">", widest(key.rfind('>')));
  }
  write_bytes(file, cache.dump());
  expect_close(render(model, "0-3", options));
}

class Float16 : public OnGpu {
 protected:
  /// Checks the default precision against fp32, and says whether it fell back.
  bool falls_back() const {
    const std::vector<Bytes8> exact = render(model, "0-2", options_on(device()));
    std::vector<Bytes8> pictures;
    const std::string log =
        captured_log([&] { pictures = render(model, "0-2", options_on(device(), Precision::kAuto)); });
    for (size_t i = 0; i < exact.size(); ++i) expect_accurate(pictures.at(i), exact[i], Precision::kAuto);
    EXPECT_GT(compare(exact[0], exact[1]).worst, 10) << "the pictures are blank, so they show nothing";
    return testing::Matches(HasSubstr("beyond the range of fp16"))(log);
  }

  /// Makes every layer's activations `factor` times as large, as training would have recorded them.
  void amplify(double factor) {
    for (size_t i = 0; i + 1 < model.architecture.layers.size(); ++i) {
      scale_layer(model, i, "magnitude_ema", 1 / (factor * factor));
      scale_layer(model, i, "bias", factor);
      scale_layer(model, i + 1, "magnitude_ema", factor * factor);
    }
  }

  /// Makes one entry of a layer's style `factor` times as large, and the weights that it meets as much smaller.
  void skew_style(size_t index, double factor) {
    const weights::StyleGan3Layer& layer = model.architecture.layers.at(index);
    const int64_t w_dim = model.architecture.mapping.w_dim, taps = layer.kernel * layer.kernel;
    edit_layer(model, index, "affine.weight",
               [&](int64_t i, double value) { return i < w_dim ? value * factor : value; });
    edit_layer(model, index, "affine.bias", [&](int64_t i, double value) { return i == 0 ? value * factor : value; });
    edit_layer(model, index, "weight",
               [&](int64_t i, double value) { return i / taps % layer.in_channels == 0 ? value / factor : value; });
  }

  weights::StyleGan3Model model = stylegan3_network("");
};

TEST_F(Float16, ActivationsAtTheClampNeedNoFallback) {
  const Bytes8 unclamped = render(model, "0", options_on(device())).at(0);
  amplify(120);
  ASSERT_GT(compare(render(model, "0", options_on(device())).at(0), unclamped).worst, 10) << "the clamp is not reached";
  EXPECT_FALSE(falls_back());
}

TEST_F(Float16, HugeStylesNeedNoFallback) {
  for (const char* name : {"affine.weight", "affine.bias"}) scale_layer(model, 5, name, 1e7);
  EXPECT_FALSE(falls_back());
}

TEST_F(Float16, UnevenStylesNeedNoFallback) {
  for (const size_t index : {0, 6, 11, 14}) skew_style(index, 100);
  EXPECT_FALSE(falls_back());
}

TEST_F(Float16, EveryUnevennessGivesTheFloat32Picture) {
  bool fell_back = false;
  for (int step = 0; step < 7; ++step) {
    for (const size_t index : {6, 14}) skew_style(index, 10);
    fell_back = falls_back();
  }
  EXPECT_TRUE(fell_back);
}

TEST_F(Float16, AnOverflowWithNoClampFallsBack) {
  for (weights::StyleGan3Layer& layer : model.architecture.layers) layer.conv_clamp.reset();
  // Three layers that each gain 100, so that no single scale is suspect.
  scale_layer(model, 6, "magnitude_ema", 1e-4);
  scale_layer(model, 7, "magnitude_ema", 1e-4);
  scale_layer(model, 8, "magnitude_ema", 1e-4);
  scale_layer(model, 9, "magnitude_ema", 1e12);
  EXPECT_TRUE(falls_back());
}

TEST_F(Float16, AModelThatAlwaysOverflowsGoesOnInFloat32) {
  amplify(1e-6);
  runtime::Options options = options_on(device(), Precision::kFp32);
  options.batch = 2;
  const std::vector<Bytes8> exact = render(model, "0-11", options);
  options.precision = Precision::kAuto;
  for (const bool deterministic : {false, true}) {
    options.deterministic = deterministic;
    std::vector<Bytes8> pictures;
    const std::string log = captured_log([&] { pictures = render(model, "0-11", options); });
    EXPECT_EQ(log.find("the rest are made in fp32") == std::string::npos, deterministic);
    for (size_t i = 0; i < exact.size(); ++i) EXPECT_LE(compare(pictures.at(i), exact[i]).worst, 1) << i;
  }
}

TEST_F(Float16, TinyActivationsFallBack) {
  amplify(1e-6);
  EXPECT_TRUE(falls_back());
}

}  // namespace
}  // namespace gan::test
