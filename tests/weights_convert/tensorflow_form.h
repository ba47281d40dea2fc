// Our tensors as TensorFlow would have pickled them.
#pragma once

#include <string>

#include "base/text.h"
#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/samples.h"
#include "weights/model.h"

namespace gan::test::tensorflow {

using checkpoint::Array;
using checkpoint::Arrays;

/// [out, in] to [in, out], or [out, in, height, width] to [height, width, in, out].
inline Array stored_weight(const Array& weight, bool flipped = false) {
  const int64_t outs = weight.shape[0], ins = weight.shape[1], taps = weight.size() / (outs * ins);
  std::vector<float> values;
  for (int64_t tap = 0; tap < taps; ++tap) {
    for (int64_t in = 0; in < ins; ++in) {
      for (int64_t out = 0; out < outs; ++out) {
        values.push_back(weight.data.get()[(out * ins + in) * taps + (flipped ? taps - 1 - tap : tap)]);
      }
    }
  }
  return checkpoint::make_array({weight.shape.rbegin(), weight.shape.rend()}, values);
}

inline Array with_unit_axes(Array tensor, size_t count) {
  tensor.shape.insert(tensor.shape.begin(), count, 1);
  return tensor;
}

struct Variables {
  Arrays mapping, synthesis;
  Array mean;

  explicit Variables(const weights::StyleGan2Model& model, bool square_names = false)
      : mean(model.tensors.at("mapping.w_avg")) {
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
    std::vector<float> bias = values(tensors.at(module + "affine.bias"));
    for (float& value : bias) value -= 1;
    synthesis[scope + "mod_bias"] = checkpoint::make_array({std::ssize(bias)}, bias);
    if (!tensors.contains(module + "noise_const")) return;
    synthesis[scope + "noise_strength"] = tensors.at(module + "noise_strength");
    synthesis[concat("noise", noise)] = with_unit_axes(tensors.at(module + "noise_const"), 2);
  }
};

inline std::string network(const Arrays& variables, py::Dict state = {}) {
  py::Values pairs;
  for (const auto& [name, value] : variables) pairs.push_back(py::tuple({py::text(name), py::numpy_array(value)}));
  state["variables"] = py::tuple(pairs);
  return py::with_state(py::call("dnnlib.tflib.network", "Network", {}), py::dict(state));
}

inline std::string generator(const Variables& variables, const py::Dict& options = {}, int version = 4) {
  const py::Dict components = {{"mapping", network(variables.mapping)}, {"synthesis", network(variables.synthesis)}};
  return network(
      {{"dlatent_avg", variables.mean}, {"lod", filled({}, 0)}},
      {{"version", py::integer(version)}, {"static_kwargs", py::dict(options)}, {"components", py::dict(components)}});
}

}  // namespace gan::test::tensorflow
