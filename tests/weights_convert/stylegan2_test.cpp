// StyleGAN2 in NVIDIA's PyTorch dialect, and what all dialects share.
#include <cmath>

#include "base/text.h"
#include "tests/support/captured_log.h"
#include "tests/support/recipe.h"
#include "tests/support/state_dict.h"
#include "tests/weights/tiny_stylegan2.h"
#include "tests/weights_convert/checkpoints.h"

namespace gan::convert {
namespace {

namespace py = test::py;
using checkpoint::Arrays;
using test::FailsWith;
using test::open_stylegan2;
using test::opening_pickled;
using test::record;
using test::sample;
using test::state_dict;
using test::tiny_stylegan2;
using weights::Connections;
using weights::StyleGan2Model;

std::string summary(const StyleGan2Model& model) {
  const auto [width, height, channels] = picture_shape(model);
  const weights::StyleGan2Architecture& architecture = model.architecture;
  const weights::StyleGan2Block& last = architecture.blocks.back();
  return concat(connections_name(architecture.connections), " ", width, "x", height, "x", channels, ", ",
                architecture.mapping.c_dim, " classes, ", architecture.mapping.layers.size(), " deep, ",
                last.filter_taps, " taps, clamp ", last.conv1.conv_clamp.value_or(0),
                last.conv1.noise ? ", noise" : "");
}

TEST(StyleGan2, KnowsEverySample) {
  const std::map<std::string, std::string> summaries = {
      {"sg2.pkl", "skip 64x64x3, 0 classes, 8 deep, 4 taps, clamp 256, noise"},
      {"sg2_resnet.pkl", "resnet 32x32x4, 0 classes, 2 deep, 4 taps, clamp 2, noise"},
      {"sg2_orig.pkl", "orig 32x32x3, 0 classes, 2 deep, 5 taps, clamp 0"},
      {"sg2_ada_cond.pkl", "skip 64x64x3, 10 classes, 2 deep, 4 taps, clamp 256, noise"},
      {"sg2_state.safetensors", "skip 64x64x3, 0 classes, 4 deep, 4 taps, clamp 256, noise"},
      {"sg2_tf.pkl", "skip 64x64x3, 0 classes, 8 deep, 4 taps, clamp 0, noise"},
      {"sg2_tf_ada_cond.pkl", "skip 16x16x3, 3 classes, 2 deep, 4 taps, clamp 256, noise"},
      {"sg2_rosinality.pt", "skip 64x64x3, 0 classes, 8 deep, 4 taps, clamp 0, noise"},
      {"sg2_rosinality_train.pt", "skip 32x32x3, 0 classes, 4 deep, 4 taps, clamp 0, noise"},
  };
  for (const auto& [file, expected] : summaries) {
    StyleGan2Model model;
    EXPECT_EQ(test::captured_log([&, path = sample(file)] { model = open_stylegan2(path); }), "") << file;
    EXPECT_EQ(summary(model), expected) << file;
    EXPECT_TRUE(model.tensors.contains(weights::kMeanLatent)) << file;
  }
}

TEST(StyleGan2, OpensTheFullSizeRecipe) {
  const auto model = test::open_state_dict<StyleGan2Model>(
      test::expand_recipe(test::source_path("tests/data/stylegan2/f1024.recipe.json")));
  EXPECT_EQ(summary(model), "skip 1024x1024x3, 0 classes, 8 deep, 4 taps, clamp 256, noise");
  EXPECT_EQ(model.architecture.num_ws(), 18);
}

TEST(StyleGan2, WorksOutFromTensorsAloneWhatSnapshotsRecord) {
  const std::map<std::string, Overrides> unusual_settings = {
      {"sg2.pkl", {}},
      {"sg2_ada_cond.pkl", {}},
      {"sg2_resnet.pkl", {{"conv_clamp", "2"}}},
      {"sg2_orig.pkl", {{"conv_clamp", "none"}}},
  };
  for (const auto& [file, overrides] : unusual_settings) {
    SCOPED_TRACE(file);
    const StyleGan2Model snapshot = open_stylegan2(sample(file));
    test::expect_same_model(test::open_state_dict<StyleGan2Model>(snapshot.tensors, overrides), snapshot);
  }
}

TEST(StyleGan2, TakesItsShapeAndChannelsFromTheTensors) {
  for (const test::TinyStyleGan2& form : std::vector<test::TinyStyleGan2>{
           {Connections::kSkip, 4, 6, 1}, {Connections::kResnet, 5, 3, 4}, {Connections::kSkip, 4, 4, 3, {6}, false}}) {
    const StyleGan2Model model = tiny_stylegan2(form);
    test::expect_same_model(test::open_state_dict<StyleGan2Model>(model.tensors, {{"conv_clamp", "none"}}), model);
  }
}

TEST(StyleGan2, OpensASnapshotOfGEmaAloneWithItsOwnSettings) {
  const test::ModuleAttributes attributes = {
      {"synthesis.b8.conv0", {{"activation", py::text("tanh")}, {"conv_clamp", py::kNone}}},
      {"synthesis.b8.conv1", {{"act_gain", py::real(0.5)}}},
      {"synthesis.b8.torgb", {{"conv_clamp", py::integer(3)}}}};
  const auto model =
      test::open_pickled<StyleGan2Model>(py::dict({{"G_ema", record(tiny_stylegan2().tensors, attributes)}}));
  EXPECT_EQ(model.architecture.mapping.layers.size(), 2);
  const weights::StyleGan2Block& block = model.architecture.blocks[1];
  EXPECT_EQ(block.conv0->activation, "tanh");
  EXPECT_EQ(block.conv0->gain, 1);
  EXPECT_EQ(block.conv0->conv_clamp, std::nullopt);
  EXPECT_EQ(block.conv1.gain, 0.5);
  EXPECT_EQ(block.conv1.conv_clamp, 256);
  EXPECT_EQ(block.torgb->conv_clamp, 3);
}

TEST(StyleGan2, KeepsOneSquareFilterForEachBlock) {
  Arrays expected = tiny_stylegan2({Connections::kResnet}).tensors;
  Arrays stored = expected;
  for (const std::string module : {"b4", "b4.conv1", "b8.conv0", "b8.conv1", "b8.skip"}) {
    stored["synthesis." + module + ".resample_filter"] = test::filled({4, 4}, 1);
  }
  stored["synthesis.b16.resample_filter"] = test::filled({8}, 1.0 / 8);
  expected["synthesis.b16.resample_filter"] = test::filled({8, 8}, 1.0 / 64);
  test::expect_same_tensors(test::open_pickled<StyleGan2Model>(state_dict(stored)).tensors, expected);
}

TEST(StyleGan2, AppliesTheOverridesThatAreItsOwn) {
  StyleGan2Model model;
  const Overrides overrides = {{"conv_clamp", "8"}, {"lr_multiplier", "0.5"}, {"output_scale", "1"}};
  EXPECT_THAT(test::captured_log([&] { model = open_stylegan2(sample("sg2_tf.pkl"), overrides); }),
              testing::HasSubstr("no effect on StyleGAN2"));
  const weights::StyleGan2Block& block = model.architecture.blocks[1];
  EXPECT_THAT((std::vector{block.conv0->conv_clamp, block.conv1.conv_clamp, block.torgb->conv_clamp}),
              testing::Each(8));
  EXPECT_EQ(model.architecture.mapping.layers[0].bias_gain, 0.5);
}

TEST(StyleGan2, RefusesAttributesThatItCannotHonour) {
  const auto opening_with = [](const std::string& layer, const std::string& key, const std::string& value) {
    return opening_pickled(record(tiny_stylegan2().tensors, {{"synthesis.b8." + layer, {{key, value}}}}));
  };
  EXPECT_THAT(opening_with("conv0", "up", py::integer(4)), FailsWith("b8.conv0 has a factor or padding", "fork"));
  EXPECT_THAT(opening_with("conv1", "padding", py::integer(0)), FailsWith("b8.conv1 has a factor or padding"));
  EXPECT_THAT(opening_with("conv1", "use_noise", py::integer(0)), FailsWith("noise_const' is no part of"));
  EXPECT_THAT(opening_with("conv1", "activation", py::text("gelu")), FailsWith("'gelu' is not known"));
  EXPECT_THAT(opening_with("torgb", "weight_gain", py::real(1)), FailsWith("b8.torgb has a gain of its own"));
  EXPECT_THAT(opening_with("torgb.affine", "bias_gain", py::real(2)), FailsWith("affine has an activation or gains"));
}

TEST(StyleGan2, NeedsEveryTensorButTheMeanLatent) {
  for (const Connections connections : {Connections::kSkip, Connections::kResnet}) {
    const Arrays tensors = tiny_stylegan2({connections}).tensors;
    for (const auto& [name, tensor] : tensors) {
      Arrays fewer = tensors;
      fewer.erase(name);
      if (name == weights::kMeanLatent) {
        test::expect_same_tensors(test::open_pickled<StyleGan2Model>(state_dict(fewer)).tensors, fewer);
      } else {
        EXPECT_THROW(opening_pickled(state_dict(fewer))(), UserError) << name;
      }
    }
  }
}

TEST(StyleGan2, RefusesTensorsThatDoNotFit) {
  const auto opening_with = [](const std::string& name, const std::vector<int64_t>& shape, float value = 1) {
    Arrays tensors = tiny_stylegan2().tensors;
    tensors["synthesis." + name] = test::filled(shape, value);
    return opening_pickled(state_dict(tensors));
  };
  EXPECT_THAT(opening_with("b8.attention.weight", {1}),
              FailsWith("'synthesis.b8.attention.weight' is no part", "fork"));
  EXPECT_THAT(opening_with("b8.skip.resample_filter", {4, 4}), FailsWith("skip.resample_filter' is no part"));
  EXPECT_THAT(opening_with("b8.conv1.weight", {9, 9, 5, 5}), FailsWith("needs [9, 9, 3, 3]"));
  EXPECT_THAT(opening_with("b8.conv1.noise_const", {8, 9}), FailsWith("needs [8, 8]"));
  EXPECT_THAT(opening_with("b8.resample_filter", {1000}), FailsWith("more than 16 taps"));
  EXPECT_THAT(opening_with("b4.const", {11, 1, 4096}), FailsWith("width is 16384, but must be from 1 to 8192"));
  EXPECT_THAT(opening_with("b8.conv0.bias", {9}, NAN), FailsWith("made.pkl", "b8.conv0.bias' holds NaN"));
}

TEST(StyleGan2, RefusesASmallFileThatAsksForHugePictures) {
  const auto opening_blocks = [](size_t count) {
    return opening_pickled(
        state_dict(tiny_stylegan2({.channels = std::vector<int64_t>(count, 2), .noise = false}).tensors));
  };
  EXPECT_THAT(opening_blocks(12), FailsWith("its largest map"));
  EXPECT_THAT(opening_blocks(13), FailsWith("height is 16384"));
  EXPECT_THAT(opening_blocks(40), FailsWith("over 8192 pixels a side"));
}

}  // namespace
}  // namespace gan::convert
