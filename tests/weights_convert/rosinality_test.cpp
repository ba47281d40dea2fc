// rosinality's StyleGAN2. The tests write our tensors as that code would have, and expect them back.
#include <numeric>

#include "base/text.h"
#include "tests/support/captured_log.h"
#include "tests/support/state_dict.h"
#include "tests/weights/tiny_stylegan2.h"
#include "tests/weights_convert/checkpoints.h"
#include "tests/weights_convert/rosinality_form.h"
#include "weights_convert/stylegan2/mean_latent.h"

namespace gan::convert {
namespace {

namespace py = test::py;
using checkpoint::Array;
using checkpoint::Arrays;
using test::FailsWith;
using test::tiny_stylegan2;
using test::values;
using test::rosinality::stored_form;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;
using weights::kMeanLatent;
using weights::StyleGan2Model;

std::string file_of(const Arrays& stored, const std::optional<Array>& latent_avg = std::nullopt) {
  py::Dict root = {{"g_ema", test::state_dict(stored)}};
  if (latent_avg) root["latent_avg"] = py::numpy_array(*latent_avg);
  return py::dict(root);
}

StyleGan2Model open(const std::string& root) { return test::open_pickled<StyleGan2Model>(root); }

std::vector<double> run_layer(const StyleGan2Model& model, size_t index, const std::vector<double>& in) {
  const weights::DenseLayer& layer = model.architecture.mapping.layers[index];
  const float* weight = model.tensors.at(concat("mapping.fc", index, ".weight")).data.get();
  const float* bias = model.tensors.at(concat("mapping.fc", index, ".bias")).data.get();
  std::vector<double> out;
  for (int64_t row = 0; row < layer.out_features; ++row) {
    const double sum = std::inner_product(in.begin(), in.end(), weight + row * layer.in_features, 0.0);
    const double value = sum * layer.weight_gain + bias[row] * layer.bias_gain;
    out.push_back(std::numbers::sqrt2 * (value >= 0 ? value : 0.2 * value));
  }
  return out;
}

std::vector<float> plain_mean_latent(const StyleGan2Model& model) {
  NumpyRandom random(0);
  std::vector<double> mean(model.architecture.mapping.w_dim);
  for (int latent = 0; latent < 4096; ++latent) {
    std::vector<double> z(model.architecture.mapping.z_dim);
    for (double& value : z) value = random.normal();
    const double norm = std::sqrt(std::inner_product(z.begin(), z.end(), z.begin(), 0.0) / z.size() + 1e-8);
    for (double& value : z) value /= norm;
    const std::vector<double> w = run_layer(model, 1, run_layer(model, 0, z));
    for (size_t feature = 0; feature < w.size(); ++feature) mean[feature] += w[feature] / 4096;
  }
  return {mean.begin(), mean.end()};
}

TEST(Rosinality, RenamesEveryTensorAndScalesTheEpsilons) {
  StyleGan2Model model = tiny_stylegan2({.const_height = 3, .const_width = 5});
  std::vector<weights::StyleGan2Block>& blocks = model.architecture.blocks;
  blocks[0].conv1.epsilon = blocks[1].conv0->epsilon = 1e-8 * (11 * 9);
  blocks[1].conv1.epsilon = blocks[2].conv0->epsilon = 1e-8 * (9 * 9);
  blocks[2].conv1.epsilon = 1e-8 * (5 * 9);
  Arrays stored = stored_form(model);
  test::expect_same_model(open(file_of(stored, model.tensors.at(kMeanLatent))), model);

  stored["latent_avg"] = model.tensors.at(kMeanLatent);
  test::expect_same_model(test::open_state_dict<StyleGan2Model>(stored), model);
}

TEST(Rosinality, TakesAMeanLatentOfIdenticalRowsAlone) {
  const Arrays stored = stored_form(tiny_stylegan2());
  test::expect_same_tensors({{"mean", open(file_of(stored, test::filled({6, 7}, 2))).tensors.at(kMeanLatent)}},
                            {{"mean", test::filled({7}, 2)}});
  const std::vector<float> computed = values(open(file_of(stored)).tensors.at(kMeanLatent));
  for (const Array& other : {stored.at("style.1.weight"), test::filled({3}, 1), test::filled({0, 7}, 1)}) {
    const auto opening = [&] { EXPECT_EQ(values(open(file_of(stored, other)).tensors.at(kMeanLatent)), computed); };
    EXPECT_THAT(test::captured_log(opening), HasSubstr("latent_avg is not one latent"));
  }
}

TEST(Rosinality, AveragesSeededLatentsWhereTheMeanIsMissing) {
  const auto model = test::open_state_dict<StyleGan2Model>(stored_form(tiny_stylegan2()), {{"lr_multiplier", "1"}});
  EXPECT_THAT(values(model.tensors.at(kMeanLatent)), Pointwise(FloatNear(1e-6), plain_mean_latent(model)));
}

TEST(Rosinality, DoesNotAverageAVeryWideMapping) {
  const weights::Mapping mapping = {4096, 0, 1, std::nullopt, {{4096, 1}}};
  const Arrays tensors = {{"mapping.fc0.weight", test::filled({1, 4096}, 1)},
                          {"mapping.fc0.bias", test::filled({1}, 1)}};
  EXPECT_FALSE(stylegan2::mean_latent(mapping, tensors).has_value());
}

TEST(Rosinality, GivesFixedNoiseToAFileWithNone) {
  Arrays stored = stored_form(tiny_stylegan2({.const_height = 3}));
  std::erase_if(stored, [](const auto& tensor) { return tensor.first.starts_with("noises."); });
  StyleGan2Model model;
  EXPECT_THAT(test::captured_log([&] { model = open(file_of(stored)); }), HasSubstr("noise from fixed seeds"));
  const Array& noise = model.tensors.at("synthesis.b8.conv0.noise_const");
  EXPECT_THAT(noise.shape, testing::ElementsAre(6, 8));
  // NumPy's RandomState(1).randn(2) and RandomState(2).randn().
  EXPECT_FLOAT_EQ(values(noise)[0], 1.62434536F);
  EXPECT_FLOAT_EQ(values(noise)[1], -0.61175641F);
  EXPECT_FLOAT_EQ(values(model.tensors.at("synthesis.b8.conv1.noise_const"))[0], -0.41675785F);
}

TEST(Rosinality, AMissingFilterIsTheUsualOne) {
  const Arrays stored = stored_form(tiny_stylegan2());
  for (const char* missing : {".kernel", ".blur.kernel", ".upsample.kernel"}) {
    Arrays fewer = stored;
    std::erase_if(fewer, [&](const auto& tensor) { return tensor.first.ends_with(missing); });
    test::expect_same_model(open(file_of(fewer)), open(file_of(stored)));
  }
}

TEST(Rosinality, MakesNoMoreNoiseThanTheFilesSizeAllows) {
  Arrays stored = stored_form(tiny_stylegan2({.image_channels = 1, .channels = {1, 1, 1}}));
  std::erase_if(stored, [](const auto& tensor) { return tensor.first.starts_with("noises."); });
  stored["input.input"] = test::filled({1, 1, 1024, 1024}, 1);
  EXPECT_THAT(test::opening_pickled(file_of(stored)), FailsWith("limit", "far more memory"));
}

TEST(Rosinality, RefusesTensorsThatDoNotFit) {
  const auto opening_with = [](const std::string& name, const std::optional<Array>& tensor) {
    Arrays stored = stored_form(tiny_stylegan2());
    stored.erase(name);
    if (tensor) stored[name] = *tensor;
    return test::opening_pickled(file_of(stored));
  };
  EXPECT_THAT(opening_with("convs.1.gate", test::filled({1}, 1)), FailsWith("'convs.1.gate' is no part", "fork"));
  EXPECT_THAT(opening_with("convs.1.activate.bias", std::nullopt), FailsWith("'convs.1.activate.bias' is missing"));
  EXPECT_THAT(opening_with("conv1.noise.weight", test::filled({11}, 1)), FailsWith("should start with [1]"));
  EXPECT_THAT(opening_with("to_rgbs.0.upsample.kernel", test::filled({4, 4}, 0.25)), FailsWith("different filters"));
}

}  // namespace
}  // namespace gan::convert
