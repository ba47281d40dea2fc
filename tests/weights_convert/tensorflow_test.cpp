// TensorFlow-era StyleGAN2. The tests write our tensors as TensorFlow would have, and expect them back.
#include "base/text.h"
#include "tests/support/captured_log.h"
#include "tests/weights/tiny_stylegan2.h"
#include "tests/weights_convert/checkpoints.h"

namespace gan::convert {
namespace {

namespace py = test::py;
using containers::Array;
using containers::Arrays;
using test::FailsWith;
using test::opening_pickled;
using test::tiny_stylegan2;
using weights::Connections;
using weights::StyleGan2Model;

/// [out, in] to [in, out], or [out, in, height, width] to [height, width, in, out].
Array stored_weight(const Array& weight, bool flipped = false) {
  const int64_t outs = weight.shape[0], ins = weight.shape[1], taps = weight.size() / (outs * ins);
  std::vector<float> values;
  for (int64_t tap = 0; tap < taps; ++tap) {
    for (int64_t in = 0; in < ins; ++in) {
      for (int64_t out = 0; out < outs; ++out) {
        values.push_back(weight.data.get()[(out * ins + in) * taps + (flipped ? taps - 1 - tap : tap)]);
      }
    }
  }
  return containers::make_array({weight.shape.rbegin(), weight.shape.rend()}, values);
}

Array with_unit_axes(Array tensor, size_t count) {
  tensor.shape.insert(tensor.shape.begin(), count, 1);
  return tensor;
}

struct Variables {
  Arrays mapping, synthesis;
  Array mean;

  explicit Variables(const StyleGan2Model& model, bool square_names = false) : mean(model.tensors.at("mapping.w_avg")) {
    const Arrays& tensors = model.tensors;
    for (const int index : {0, 1}) {
      mapping[concat("Dense", index, "/weight")] = stored_weight(tensors.at(concat("mapping.fc", index, ".weight")));
      mapping[concat("Dense", index, "/bias")] = tensors.at(concat("mapping.fc", index, ".bias"));
    }
    for (int index = 0; index < std::ssize(model.architecture.blocks); ++index) {
      const std::string block = concat("synthesis.b", 4 << index, ".");
      const std::string scope = square_names ? concat(4 << index, "x", 4 << index, "/")
                                             : concat(model.architecture.const_height << index, "x",
                                                      model.architecture.const_width << index, "/");
      if (index == 0) synthesis[scope + "Const/const"] = with_unit_axes(tensors.at(block + "const"), 1);
      add_layer(tensors, block + "conv0.", scope + "Conv0_up/", 2 * index - 1);
      add_layer(tensors, block + "conv1.", scope + (index == 0 ? "Conv/" : "Conv1/"), 2 * index);
      add_layer(tensors, block + "torgb.", scope + "ToRGB/", 0);
      add_layer(tensors, block + "skip.", scope + "Skip/", 0);
    }
  }

  void add_layer(const Arrays& tensors, const std::string& module, const std::string& scope, int noise) {
    if (!tensors.contains(module + "weight")) return;
    synthesis[scope + "weight"] = stored_weight(tensors.at(module + "weight"), scope.ends_with("_up/"));
    if (!tensors.contains(module + "bias")) return;
    synthesis[scope + "bias"] = tensors.at(module + "bias");
    synthesis[scope + "mod_weight"] = stored_weight(tensors.at(module + "affine.weight"));
    std::vector<float> bias = test::values(tensors.at(module + "affine.bias"));
    for (float& value : bias) value -= 1;
    synthesis[scope + "mod_bias"] = containers::make_array({std::ssize(bias)}, bias);
    if (!tensors.contains(module + "noise_const")) return;
    synthesis[scope + "noise_strength"] = tensors.at(module + "noise_strength");
    synthesis[concat("noise", noise)] = with_unit_axes(tensors.at(module + "noise_const"), 2);
  }
};

std::string network(const Arrays& variables, py::Dict state = {}) {
  py::Values pairs;
  for (const auto& [name, value] : variables) pairs.push_back(py::tuple({py::text(name), py::numpy_array(value)}));
  state["variables"] = py::tuple(pairs);
  return py::with_state(py::call("dnnlib.tflib.network", "Network", {}), py::dict(state));
}

std::string generator(const Variables& variables, const py::Dict& options = {}, int version = 4) {
  const py::Dict components = {{"mapping", network(variables.mapping)}, {"synthesis", network(variables.synthesis)}};
  return network(
      {{"dlatent_avg", variables.mean}, {"lod", test::filled({}, 0)}},
      {{"version", py::integer(version)}, {"static_kwargs", py::dict(options)}, {"components", py::dict(components)}});
}

StyleGan2Model open(const std::string& root) { return test::open_pickled<StyleGan2Model>(root); }

TEST(TensorFlow, ReordersEveryTensorOfTheAveragedGenerator) {
  const std::string other = generator(Variables(tiny_stylegan2({.channels = {2}})));
  for (const Connections connections : {Connections::kSkip, Connections::kResnet, Connections::kOrig}) {
    const StyleGan2Model model = tiny_stylegan2({connections});
    test::expect_same_model(open(py::tuple({other, other, generator(Variables(model))})), model);
  }
}

TEST(TensorFlow, ShapesDecideAndAnUnknownOptionIsAWarning) {
  const StyleGan2Model model = tiny_stylegan2({Connections::kSkip, 3, 5, 1});
  const py::Dict options = {
      {"resolution", py::integer(1024)}, {"resolution_w", py::integer(20)}, {"randomize_noise", py::integer(0)}};
  for (const bool square_names : {false, true}) {
    const auto opening = [&] {
      test::expect_same_model(open(generator(Variables(model, square_names), options)), model);
    };
    EXPECT_THAT(test::captured_log(opening), testing::HasSubstr("ignored: 'randomize_noise', 'resolution_w'."));
  }
}

TEST(TensorFlow, HonoursTheOptionsThatChangeThePicture) {
  const py::Dict options = {{"resample_kernel", py::integers({1, 1})}, {"conv_clamp", py::integer(4)},
                            {"nonlinearity", py::text("elu")},         {"mapping_nonlinearity", py::text("relu")},
                            {"mapping_lrmul", py::real(0.5)},          {"use_noise", py::integer(0)}};
  const StyleGan2Model model = open(generator(Variables(tiny_stylegan2()), options));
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
