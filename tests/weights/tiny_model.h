#pragma once

#include "base/text.h"
#include "tests/checkpoint/samples.h"
#include "weights/checks.h"
#include "weights/model.h"

namespace gan::test {

/// A conditional generator of 16 pixels with one radial layer, whose weights are all `value`.
inline weights::StyleGan3Model tiny_model(float value = 1) {
  weights::StyleGan3Model model;
  model.origin = "tiny";
  model.source = {"tiny.pkl", "pickle", concat("hash of ", value)};
  weights::StyleGan3Architecture& architecture = model.architecture;
  architecture.mapping = {3, 2, 4, weights::DenseLayer{2, 4}, {{7, 4, 0.1 / 3, 0.01, "lrelu"}}};
  architecture.input = {5, 12, 8, 2};
  architecture.layers = {{"L0_16_6", 5, 6, 12, 16, 3, 4, 2, 24, 12, true, {6, 3, 6, 3}, 256},
                         {"L1_16_3", 6, 3, 16, 16, 1, 1, 1, 1, 1, false, {}, std::nullopt}};
  for (const auto& [name, shape] : weights::tensor_shapes(architecture)) model.tensors[name] = filled(shape, value);
  return model;
}

}  // namespace gan::test
