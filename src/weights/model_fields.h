// The keys of model.json. Each record lists its fields once, for both reading and writing.
#pragma once

#include <concepts>
#include <string>
#include <type_traits>

#include "weights/model.h"

namespace gan::weights {

/// A face network's architecture in model.json, which is only the name of its variant.
struct FixedVariant {
  std::string name;
};

template <typename Record, typename Plain>
concept Is = std::same_as<std::remove_const_t<Record>, Plain>;

void fields(Is<Source> auto& source, auto& field) {
  field("name", source.name);
  field("container", source.container);
  field("sha256", source.sha256);
}

void fields(Is<DenseLayer> auto& layer, auto& field) {
  field("in_features", layer.in_features);
  field("out_features", layer.out_features);
  field("weight_gain", layer.weight_gain);
  field("bias_gain", layer.bias_gain);
  field("activation", layer.activation);
}

void fields(Is<Mapping> auto& mapping, auto& field) {
  field("z_dim", mapping.z_dim);
  field("c_dim", mapping.c_dim);
  field("w_dim", mapping.w_dim);
  field("embed", mapping.embed);
  field("layers", mapping.layers);
}

void fields(Is<StyleGan3Input> auto& input, auto& field) {
  field("channels", input.channels);
  field("size", input.size);
  field("sampling_rate", input.sampling_rate);
  field("bandwidth", input.bandwidth);
}

void fields(Is<StyleGan3Layer> auto& layer, auto& field) {
  field("name", layer.name);
  field("in_channels", layer.in_channels);
  field("out_channels", layer.out_channels);
  field("in_size", layer.in_size);
  field("out_size", layer.out_size);
  field("kernel", layer.kernel);
  field("up", layer.up);
  field("down", layer.down);
  field("up_taps", layer.up_taps);
  field("down_taps", layer.down_taps);
  field("radial", layer.radial);
  field("padding", layer.padding);
  field("conv_clamp", layer.conv_clamp);
}

void fields(Is<StyleGan3Architecture> auto& architecture, auto& field) {
  field("mapping", architecture.mapping);
  field("input", architecture.input);
  field("layers", architecture.layers);
  field("output_scale", architecture.output_scale);
}

void fields(Is<StyleGan2Layer> auto& layer, auto& field) {
  field("noise", layer.noise);
  field("activation", layer.activation);
  field("gain", layer.gain);
  field("conv_clamp", layer.conv_clamp);
  field("epsilon", layer.epsilon);
}

void fields(Is<StyleGan2Rgb> auto& layer, auto& field) { field("conv_clamp", layer.conv_clamp); }

void fields(Is<StyleGan2Block> auto& block, auto& field) {
  field("channels", block.channels);
  field("filter_taps", block.filter_taps);
  field("conv0", block.conv0);
  field("conv1", block.conv1);
  field("torgb", block.torgb);
}

void fields(Is<StyleGan2Architecture> auto& architecture, auto& field) {
  field("mapping", architecture.mapping);
  field("connections", architecture.connections);
  field("const_height", architecture.const_height);
  field("const_width", architecture.const_width);
  field("image_channels", architecture.image_channels);
  field("blocks", architecture.blocks);
}

void fields(Is<FixedVariant> auto& variant, auto& field) { field("variant", variant.name); }

}  // namespace gan::weights
