#pragma once

#include <cmath>
#include <numbers>

#include "base/numpy_random.h"
#include "weights/checks.h"
#include "weights/model.h"
#include "weights/resample_filter.h"

namespace gan::test {

struct TinyStyleGan2 {
  weights::Connections connections = weights::Connections::kSkip;
  int64_t const_height = 4, const_width = 4;
  int64_t image_channels = 3;
  std::vector<int64_t> channels = {11, 9, 5};  ///< of each block
  bool noise = true;
};

/// An unconditional generator with no clamp, the usual settings and seeded weights.
inline weights::StyleGan2Model tiny_stylegan2(const TinyStyleGan2& form = {}) {
  weights::StyleGan2Model model;
  model.origin = "tiny";
  weights::StyleGan2Architecture& architecture = model.architecture;
  const weights::DenseLayer dense = {7, 7, 0.01 / std::sqrt(7), 0.01, "lrelu"};
  architecture = {{7, 0, 7, std::nullopt, {dense, dense}},
                  form.connections,
                  form.const_height,
                  form.const_width,
                  form.image_channels,
                  {}};
  const weights::StyleGan2Layer layer = {form.noise, "lrelu", std::numbers::sqrt2, std::nullopt};
  for (size_t index = 0; index < form.channels.size(); ++index) {
    weights::StyleGan2Block block = {form.channels[index], 0, std::nullopt, layer, std::nullopt};
    if (index > 0) block = {block.channels, 4, layer, layer, std::nullopt};
    if (form.connections == weights::Connections::kSkip || index + 1 == form.channels.size()) block.torgb.emplace();
    architecture.blocks.push_back(block);
  }

  NumpyRandom random(1);
  for (const auto& [name, shape] : weights::tensor_shapes(architecture)) {
    std::vector<float> values(checkpoint::Array{shape, nullptr}.size());
    // Few digits, so that subtracting one and adding it again is exact.
    for (float& value : values) value = static_cast<float>(std::round(random.normal() * 4096) / 4096);
    model.tensors[name] = name.ends_with(".resample_filter") ? weights::resample_filter(weights::kUsualResampleTaps)
                                                             : checkpoint::make_array(shape, std::move(values));
  }
  return model;
}

}  // namespace gan::test
