// Our tensors as rosinality's code would have stored them.
#pragma once

#include <optional>
#include <string>

#include "base/text.h"
#include "tests/checkpoint/samples.h"
#include "weights/model.h"

namespace gan::test::rosinality {

/// For a `tiny_stylegan2` of three blocks.
inline checkpoint::Arrays stored_form(const weights::StyleGan2Model& model) {
  checkpoint::Arrays stored;
  const auto copy = [&](const std::string& to, const std::string& from, size_t unit_axes = 0) {
    stored[to] = model.tensors.at(from);
    stored[to].shape.insert(stored[to].shape.begin(), unit_axes, 1);
  };
  const auto copy_layer = [&](const std::string& to, const std::string& from, std::optional<int> noise) {
    copy(to + ".conv.weight", from + ".weight", 1);
    copy(to + ".conv.modulation.weight", from + ".affine.weight");
    copy(to + ".conv.modulation.bias", from + ".affine.bias");
    if (noise) {
      copy(to + ".activate.bias", from + ".bias");
      copy(to + ".noise.weight", from + ".noise_strength", 1);
      copy(concat("noises.noise_", *noise), from + ".noise_const", 2);
    } else {
      stored[to + ".bias"] = {{1, model.architecture.image_channels, 1, 1}, model.tensors.at(from + ".bias").data};
    }
  };
  for (const std::string part : {".weight", ".bias"}) {
    copy("style.1" + part, "mapping.fc0" + part);
    copy("style.2" + part, "mapping.fc1" + part);
  }
  copy("input.input", "synthesis.b4.const", 1);
  copy_layer("conv1", "synthesis.b4.conv1", 0);
  copy_layer("to_rgb1", "synthesis.b4.torgb", std::nullopt);
  copy_layer("convs.0", "synthesis.b8.conv0", 1);
  copy_layer("convs.1", "synthesis.b8.conv1", 2);
  copy_layer("to_rgbs.0", "synthesis.b8.torgb", std::nullopt);
  copy_layer("convs.2", "synthesis.b16.conv0", 3);
  copy_layer("convs.3", "synthesis.b16.conv1", 4);
  copy_layer("to_rgbs.1", "synthesis.b16.torgb", std::nullopt);
  std::vector<float> taps = values(model.tensors.at("synthesis.b8.resample_filter"));
  for (float& tap : taps) tap *= 4;
  for (const std::string name :
       {"convs.0.conv.blur", "convs.2.conv.blur", "to_rgbs.0.upsample", "to_rgbs.1.upsample"}) {
    stored[name + ".kernel"] = checkpoint::make_array({4, 4}, taps);
  }
  return stored;
}

}  // namespace gan::test::rosinality
