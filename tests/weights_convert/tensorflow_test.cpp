// TensorFlow-era StyleGAN2. The tests write our tensors as TensorFlow would have, and expect them back.
#include "base/text.h"
#include "tests/support/captured_log.h"
#include "tests/weights/tiny_stylegan2.h"
#include "tests/weights_convert/checkpoints.h"
#include "tests/weights_convert/tensorflow_form.h"

namespace gan::convert {
namespace {

namespace py = test::py;
using test::FailsWith;
using test::opening_pickled;
using test::tiny_stylegan2;
using test::tensorflow::generator;
using test::tensorflow::Variables;
using weights::Connections;
using weights::StyleGan2Model;

StyleGan2Model open_pickle(const std::string& root) { return test::open_pickled<StyleGan2Model>(root); }

TEST(TensorFlow, ReordersEveryTensorOfTheAveragedGenerator) {
  const std::string other = generator(Variables(tiny_stylegan2({.channels = {2}})));
  for (const Connections connections : {Connections::kSkip, Connections::kResnet, Connections::kOrig}) {
    const StyleGan2Model model = tiny_stylegan2({connections});
    test::expect_same_model(open_pickle(py::tuple({other, other, generator(Variables(model))})), model);
  }
}

TEST(TensorFlow, ShapesDecideAndAnUnknownOptionIsAWarning) {
  const StyleGan2Model model = tiny_stylegan2({Connections::kSkip, 3, 5, 1});
  const py::Dict options = {
      {"resolution", py::integer(1024)}, {"resolution_w", py::integer(20)}, {"randomize_noise", py::integer(0)}};
  for (const bool square_names : {false, true}) {
    const auto opening = [&] {
      test::expect_same_model(open_pickle(generator(Variables(model, square_names), options)), model);
    };
    EXPECT_THAT(test::captured_log(opening), testing::HasSubstr("ignored: 'randomize_noise', 'resolution_w'."));
  }
}

TEST(TensorFlow, HonoursTheOptionsThatChangeThePicture) {
  const py::Dict options = {{"resample_kernel", py::integers({1, 1})}, {"conv_clamp", py::integer(4)},
                            {"nonlinearity", py::text("elu")},         {"mapping_nonlinearity", py::text("relu")},
                            {"mapping_lrmul", py::real(0.5)},          {"use_noise", py::integer(0)}};
  const StyleGan2Model model = open_pickle(generator(Variables(tiny_stylegan2()), options));
  EXPECT_THAT(test::values(model.tensors.at("synthesis.b8.resample_filter")), testing::ElementsAre(.25, .25, .25, .25));
  EXPECT_EQ(test::architecture_of(model)["blocks"][1]["conv0"].dump(),
            R"({"noise":false,"activation":"elu","gain":1.0,"conv_clamp":4.0,"epsilon":1e-08})");
  EXPECT_EQ(model.architecture.blocks[1].torgb->conv_clamp, 4);
  EXPECT_EQ(model.architecture.mapping.layers[1].activation, "relu");
  EXPECT_EQ(model.architecture.mapping.layers[1].bias_gain, 0.5);
}

TEST(TensorFlow, RefusesByName) {
  const auto opening_with = [](const std::string& name, const std::vector<int64_t>& shape = {1}) {
    Variables variables(tiny_stylegan2());
    variables.synthesis[name] = test::filled(shape, 1);
    return opening_pickled(generator(variables));
  };
  const Variables plain(tiny_stylegan2());
  EXPECT_THAT(opening_pickled(generator(plain, {}, 3)), FailsWith("made.pkl: this model is StyleGAN1", "Use a"));
  EXPECT_THAT(opening_with("4x4/Conv/StyleMod/weight"), FailsWith("is StyleGAN1"));
  EXPECT_THAT(opening_with("ToRGB_lod0/weight"), FailsWith("progressive growing"));
  EXPECT_THAT(opening_with("LabelConcat/weight"), FailsWith("from before ADA"));
  EXPECT_THAT(opening_with("8x8/Attention/weight"), FailsWith("'synthesis/8x8/Attention/weight' is no part", "fork"));
  EXPECT_THAT(opening_with("32x32/Conv1/weight"), FailsWith("'synthesis/32x32/Conv0_up/weight' is missing"));
  EXPECT_THAT(opening_with("8x8/Conv1/weight", {3, 3, 0, 9}), FailsWith("4 axes, none of them empty"));
  EXPECT_THAT(opening_with("noise1", {2, 1, 8, 8}), FailsWith("'synthesis/noise1'", "should start with [1, 1]"));
  EXPECT_THAT(opening_pickled(generator(plain, {{"resample_kernel", py::integers(std::vector<int64_t>(17, 1))}})),
              FailsWith("resample_kernel is not"));
}

}  // namespace
}  // namespace gan::convert
