// Working out a StyleGAN3 architecture from a checkpoint.
#include <cmath>

#include "base/mapped_file.h"
#include "base/text.h"
#include "tests/support/state_dict.h"
#include "tests/weights_convert/checkpoints.h"

namespace gan::convert {
namespace {

namespace py = test::py;
using checkpoint::Arrays;
using test::architecture_of;
using test::FailsWith;
using test::open_pickled;
using test::open_state_dict;
using test::open_stylegan3;
using test::opening_pickled;
using test::record;
using test::sample;
using test::state_dict;
using testing::ElementsAre;
using weights::StyleGan3Model;

Arrays gray_tensors() { return open_stylegan3(sample("sg3_gray.pkl")).tensors; }

TEST(StyleGan3, KnowsEverySample) {
  const std::map<std::string, std::string> summaries = {
      {"sg3_t.pkl", "StyleGAN3-T 64x3, 0 classes, pickle"},
      {"sg3_r_cond.pkl", "StyleGAN3-R 64x3, 5 classes, pickle"},
      {"sg3_gray.pkl", "StyleGAN3-T 32x1, 0 classes, pickle"},
      {"sg3_state.pt", "StyleGAN3-T 64x3, 0 classes, torch zip"},
      {"sg3_r_half.safetensors", "StyleGAN3-R 32x3, 3 classes, safetensors"},
  };
  for (const auto& [file, summary] : summaries) {
    const StyleGan3Model model = open_stylegan3(sample(file));
    const weights::StyleGan3Architecture& architecture = model.architecture;
    EXPECT_EQ(concat(family_name(model), " ", architecture.resolution(), "x", architecture.image_channels(), ", ",
                     architecture.mapping.c_dim, " classes, ", model.source.container),
              summary);
    EXPECT_EQ(model.origin, sample(file));
    EXPECT_EQ(model.source.name, file);
    EXPECT_EQ(model.source.sha256, "");
    EXPECT_FALSE(model.tensors.contains("synthesis.input.transform"));
  }
}

TEST(StyleGan3, TakesASnapshotsOwnSettings) {
  const auto [mapping, input, layers, output_scale] = open_stylegan3(sample("sg3_gray.pkl")).architecture;
  EXPECT_EQ(mapping.z_dim, 16);
  EXPECT_EQ(mapping.w_dim, 24);
  ASSERT_EQ(mapping.layers.size(), 3);
  EXPECT_EQ(mapping.layers[0].weight_gain, 0.025);
  EXPECT_EQ(mapping.layers[0].bias_gain, 0.1);
  EXPECT_EQ(input.size, 32);
  EXPECT_EQ(input.sampling_rate, 16);
  ASSERT_EQ(layers.size(), 7);
  EXPECT_THAT(layers[0].padding, ElementsAre(9, 8, 9, 8));
  EXPECT_EQ(layers[6].conv_clamp, 2);
  EXPECT_EQ(output_scale, 0.4);
}

TEST(StyleGan3, WorksOutAStateDictWithAnotherMargin) {
  const auto [mapping, input, layers, output_scale] = open_stylegan3(sample("sg3_r_half.safetensors")).architecture;
  EXPECT_EQ(mapping.z_dim, 24);
  EXPECT_EQ(input.size, 30);
  EXPECT_EQ(input.sampling_rate, 16);
  EXPECT_EQ(layers[3].up, 4);
  EXPECT_TRUE(layers[5].radial);
  EXPECT_FALSE(layers[6].radial);
}

TEST(StyleGan3, WorksOutFromTensorsAloneWhatSnapshotsRecord) {
  const std::map<std::string, Overrides> unusual_settings = {
      {"sg3_t.pkl", {}},
      {"sg3_r_cond.pkl", {}},
      {"sg3_gray.pkl", {{"conv_clamp", "2"}, {"output_scale", "0.4"}, {"lr_multiplier", "0.1"}}},
  };
  for (const auto& [file, overrides] : unusual_settings) {
    const StyleGan3Model snapshot = open_stylegan3(sample(file));
    EXPECT_EQ(architecture_of(open_state_dict<StyleGan3Model>(snapshot.tensors, overrides)), architecture_of(snapshot))
        << file;
  }
}

TEST(StyleGan3, CopiesTheDemoAndOrdersItsLayersByNumber) {
  const Bytes bytes = map_file(test::source_path("assets/landscapes-256.safetensors"));
  const StyleGan3Model model = std::get<StyleGan3Model>(open_model(bytes, "the demo"));
  EXPECT_EQ(model.origin, "the demo");
  ASSERT_EQ(model.architecture.layers.size(), 15);
  EXPECT_EQ(model.architecture.layers[10].name, "L10_276_32");
  for (const auto& [name, tensor] : model.tensors) EXPECT_FALSE(test::lies_in(tensor, bytes)) << name;
}

TEST(StyleGan3, FallsBackOnConstructorArguments) {
  const auto constructed_with = [](const py::Dict& arguments) {
    return py::Dict{{"_init_kwargs", py::dict(arguments)}};
  };
  const StyleGan3Model model = open_pickled(
      record(gray_tensors(),
             {{"mapping", constructed_with({{"lr_multiplier", py::real(0.5)}})},
              {"synthesis.L0_32_16", constructed_with({{"conv_clamp", py::kNone}, {"in_size", py::integer(32)}})},
              {"synthesis.L1_32_16", {{"padding", py::integers({10, 7, 9, 8})}}}}));
  EXPECT_EQ(model.architecture.mapping.layers[0].weight_gain, 0.125);
  EXPECT_EQ(model.architecture.layers[0].conv_clamp, std::nullopt);
  EXPECT_EQ(model.architecture.layers[1].conv_clamp, 256);
  EXPECT_THAT(model.architecture.layers[1].padding, ElementsAre(10, 7, 9, 8));
}

TEST(StyleGan3, RefusesAttributesThatItCannotHonour) {
  struct Case {
    std::string module, key, value, complaint;
  };
  const std::string layer = "synthesis.L0_32_16";
  const std::vector<Case> cases = {
      {"synthesis.input", "size", py::integers({32, 48, 3}), "synthesis.input: size is not a width and a height"},
      {"synthesis.input", "size", py::integers({32, 48}), "in_size is 32, but must be 32x48"},
      {"synthesis", "output_scale", py::text("big"), "output_scale is not a number"},
      {"synthesis", "output_scale", py::integers({1, 2}), "is not one number"},
      {"synthesis", "output_scale", py::real(NAN), "must be a positive number"},
      {"mapping.fc0", "activation", py::integer(1), "activation is not a name"},
      {"mapping.fc0", "activation", py::text("gelu"), "'gelu' is not known"},
      {layer, "up_factor", py::real(1e30), "up_factor is not a whole number"},
      {layer, "up_factor", py::integer(0), "up is 0"},
      {layer, "padding", py::integers({9, 8}), "padding is not 4 numbers"},
      {layer, "padding", py::tuple({py::integers({9})}), "not a flat list"},
      {layer, "is_torgb", py::integer(1), "should make the image"},
      {layer + ".affine", "bias_gain", py::real(2), "affine has an activation or gains of its own"},
  };
  const Arrays tensors = gray_tensors();
  for (const auto& [module, key, value, complaint] : cases) {
    EXPECT_THAT(opening_pickled(record(tensors, {{module, {{key, value}}}})), FailsWith("made.pkl", complaint, "fork"));
  }
}

TEST(StyleGan3, KeepsSizesThatAreNotSquare) {
  const StyleGan3Model tall = open_stylegan3(sample("sg3_tall.pkl"));
  const nlohmann::ordered_json architecture = architecture_of(tall);
  EXPECT_EQ(architecture["input"]["size"].dump(), "[18,36]");
  EXPECT_EQ(architecture["layers"].back()["out_size"].dump(), "[32,64]");
  EXPECT_THAT(tall.architecture.layers[2].padding, ElementsAre(4, 1, -6, -9));

  // A state dict has only the widths, in its layers' names.
  EXPECT_EQ(architecture_of(open_state_dict<StyleGan3Model>(tall.tensors)), architecture);
  EXPECT_EQ(picture_shape(open_state_dict<StyleGan3Model>(tall.tensors, {{"square", "true"}})).height, 32);
}

TEST(StyleGan3, NeedsEveryTensorButTheMeanLatent) {
  const Arrays tensors = gray_tensors();
  for (const auto& [name, tensor] : tensors) {
    Arrays fewer = tensors;
    fewer.erase(name);
    if (name == "mapping.w_avg") {
      test::expect_same_tensors(open_pickled(state_dict(fewer)).tensors, fewer);
    } else {
      EXPECT_THROW(open_pickled(state_dict(fewer)), UserError) << name;
    }
  }
}

TEST(StyleGan3, RefusesTensorsThatDoNotFit) {
  const auto opening_with = [](const std::string& name, const std::vector<int64_t>& shape, float value = 1) {
    Arrays tensors = gray_tensors();
    tensors[name] = test::filled(shape, value);
    return opening_pickled(state_dict(tensors));
  };
  const std::string layer = "synthesis.L1_32_16";
  EXPECT_THAT(opening_with(layer + ".noise", {1}), FailsWith("'synthesis.L1_32_16.noise' is no part of", "fork"));
  EXPECT_THAT(opening_with(layer + ".weight", {16, 16}), FailsWith("has shape [16, 16], but should have 4 axes"));
  EXPECT_THAT(opening_with(layer + ".weight", {16, 16, 3, 1}), FailsWith("needs [16, 16, 3, 3]"));
  EXPECT_THAT(opening_with(layer + ".up_filter", {13}), FailsWith("13 and 12 taps, which fit no factors"));
  EXPECT_THAT(opening_with(layer + ".up_filter", {24}), FailsWith("does not follow from the lengths of the filters"));
  EXPECT_THAT(opening_with(layer + ".bias", {16}, NAN), FailsWith("made.pkl", "L1_32_16.bias' holds NaN"));
  EXPECT_THAT(opening_with("synthesis.L0_1x2_3.weight", {1}), FailsWith("a layer is named 'L0_1x2_3'"));

  Arrays no_layers = gray_tensors();
  std::erase_if(no_layers, [](const auto& tensor) { return tensor.first.starts_with("synthesis.L"); });
  EXPECT_THAT(opening_pickled(state_dict(no_layers)), FailsWith("no layer 'synthesis.L0'"));
}

/// The gray sample's tensors, with the filters that `factor` times as much oversampling has.
Arrays with_oversampling(double factor) {
  Arrays tensors;
  for (const auto& [name, tensor] : gray_tensors()) {
    const int64_t taps = std::lround(tensor.size() * factor);
    if (!name.ends_with("_filter")) {
      tensors[name] = tensor;
    } else if (taps > 6) {
      tensors[name] = test::filled({taps}, 1);
    }
  }
  return tensors;
}

TEST(StyleGan3, ReadsFiltersByTheOversamplingThatItIsTold) {
  const auto factors = [](const StyleGan3Model& model) {
    const std::vector<weights::StyleGan3Layer>& layers = model.architecture.layers;
    return std::vector{layers[1].up, layers[1].down, layers[2].up, layers[2].down};
  };
  EXPECT_THAT(factors(open_state_dict<StyleGan3Model>(with_oversampling(2), {{"lrelu_upsampling", "4"}})),
              ElementsAre(4, 4, 8, 4));
  EXPECT_THAT(factors(open_state_dict<StyleGan3Model>(with_oversampling(0.5), {{"lrelu_upsampling", "1"}})),
              ElementsAre(1, 1, 2, 1));
  EXPECT_THAT([] { open_state_dict<StyleGan3Model>(with_oversampling(0.5)); }, FailsWith("down_filter' is missing"));

  testing::internal::CaptureStderr();
  open_state_dict<StyleGan3Model>(with_oversampling(2));
  open_stylegan3(sample("sg3_gray.pkl"), {{"lrelu_upsampling", "4"}});
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::AllOf(testing::HasSubstr("unusual length (24 taps)"), testing::HasSubstr("has no effect")));
}

}  // namespace
}  // namespace gan::convert
