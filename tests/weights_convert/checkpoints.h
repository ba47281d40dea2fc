// Checkpoints made up for tests.
#pragma once

#include <array>
#include <map>
#include <string>

#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/samples.h"
#include "weights/model_json.h"
#include "weights_convert/convert.h"

namespace gan::test {

/// Each module's attributes, by its dotted name.
using ModuleAttributes = std::map<std::string, py::Dict>;

inline std::string state_dict(const checkpoint::Arrays& tensors, const std::string& prefix = "") {
  py::Dict entries;
  for (const auto& [name, tensor] : tensors) entries[prefix + name] = py::numpy_array(tensor);
  return py::dict(entries);
}

/// The module called `name`, as one of NVIDIA's persistence records.
inline std::string record(const checkpoint::Arrays& tensors, ModuleAttributes attributes = {},
                          const std::string& name = "") {
  const std::string prefix = name.empty() ? "" : name + ".";
  py::Dict own;
  py::Dict children;
  for (const auto& [full_name, tensor] : tensors) {
    if (!full_name.starts_with(prefix)) continue;
    const std::string key = full_name.substr(prefix.size(), full_name.find('.', prefix.size()) - prefix.size());
    if (prefix + key == full_name) {
      own[key] = py::numpy_array(tensor);
    } else if (!children.contains(key)) {
      children[key] = record(tensors, attributes, prefix + key);
    }
  }
  py::Dict& state = attributes[name];
  state["_parameters"] = py::dict(own);
  state["_modules"] = py::dict(children);
  return py::call("torch_utils.persistence", "_reconstruct_persistent_obj", {py::dict({{"state", py::dict(state)}})});
}

template <typename Generator = weights::StyleGan3Model>
Generator open_pickled(const std::string& root) {
  return std::get<Generator>(convert::open_model(in_memory(py::dumps(root)), "made.pkl"));
}

inline auto opening_pickled(const std::string& root) {
  return [=] { convert::open_model(in_memory(py::dumps(root)), "made.pkl"); };
}

inline weights::StyleGan3Model open_stylegan3(const std::filesystem::path& path,
                                              const convert::Overrides& overrides = {}) {
  return std::get<weights::StyleGan3Model>(convert::open_model(path, overrides));
}

inline weights::StyleGan2Model open_stylegan2(const std::filesystem::path& path,
                                              const convert::Overrides& overrides = {}) {
  return std::get<weights::StyleGan2Model>(convert::open_model(path, overrides));
}

inline nlohmann::ordered_json architecture_of(const weights::AnyModel& model) {
  return weights::model_json(model)["architecture"];
}

inline void expect_same_model(const auto& actual, const auto& expected) {
  EXPECT_EQ(architecture_of(actual), architecture_of(expected));
  expect_same_tensors(actual.tensors, expected.tensors);
}

inline constexpr std::array kGeneratorSamples = {"sg3_t.pkl",
                                                 "sg3_r_cond.pkl",
                                                 "sg3_gray.pkl",
                                                 "sg3_state.pt",
                                                 "sg3_r_half.safetensors",
                                                 "sg2.pkl",
                                                 "sg2_resnet.pkl",
                                                 "sg2_orig.pkl",
                                                 "sg2_ada_cond.pkl",
                                                 "sg2_state.safetensors",
                                                 "sg2_tf.pkl",
                                                 "sg2_tf_ada_cond.pkl",
                                                 "sg2_rosinality.pt",
                                                 "sg2_rosinality_train.pt",
                                                 "sg3_tall.pkl",
                                                 "sg2_encoder.pt",
                                                 "sg2_basicsr.pth"};

}  // namespace gan::test
