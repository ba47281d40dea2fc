#include "base/text.h"
#include "weights/checks.h"

namespace gan::weights {
namespace {

void add_dense(Shapes& shapes, const std::string& module, int64_t in_features, int64_t out_features) {
  shapes[module + ".weight"] = {out_features, in_features};
  shapes[module + ".bias"] = {out_features};
}

void add_mapping(Shapes& shapes, const Mapping& mapping) {
  shapes[kMeanLatent] = {mapping.w_dim};
  if (mapping.embed) add_dense(shapes, "mapping.embed", mapping.embed->in_features, mapping.embed->out_features);
  for (size_t index = 0; index < mapping.layers.size(); ++index) {
    const DenseLayer& layer = mapping.layers[index];
    add_dense(shapes, concat("mapping.fc", index), layer.in_features, layer.out_features);
  }
}

void add_input(Shapes& shapes, const StyleGan3Input& input, int64_t w_dim) {
  constexpr int64_t kRotationAndTranslation = 4;
  add_dense(shapes, "synthesis.input.affine", w_dim, kRotationAndTranslation);
  shapes["synthesis.input.weight"] = {input.channels, input.channels};
  shapes["synthesis.input.freqs"] = {input.channels, 2};
  shapes["synthesis.input.phases"] = {input.channels};
}

void add_modulated(Shapes& shapes, const std::string& module, int64_t in, int64_t out, int64_t kernel, int64_t w_dim) {
  add_dense(shapes, module + ".affine", w_dim, in);
  shapes[module + ".weight"] = {out, in, kernel, kernel};
  shapes[module + ".bias"] = {out};
}

void add_layer(Shapes& shapes, const StyleGan3Layer& layer, int64_t w_dim) {
  const std::string module = "synthesis." + layer.name;
  add_modulated(shapes, module, layer.in_channels, layer.out_channels, layer.kernel, w_dim);
  shapes[module + ".magnitude_ema"] = {};
  if (layer.up_taps > 1) shapes[module + ".up_filter"] = {layer.up_taps};
  if (layer.down_taps > 1) shapes[module + ".down_filter"] = std::vector(layer.radial ? 2 : 1, layer.down_taps);
}

void add_block(Shapes& shapes, const StyleGan2Architecture& architecture, size_t index) {
  const StyleGan2Block& block = architecture.blocks[index];
  const std::string prefix = "synthesis." + StyleGan2Architecture::block_name(index) + ".";
  const int64_t w_dim = architecture.mapping.w_dim;
  const int64_t height = architecture.const_height << index;
  const int64_t width = architecture.const_width << index;
  const auto add_conv = [&](const std::string& module, const StyleGan2Layer& layer, int64_t in_channels) {
    add_modulated(shapes, module, in_channels, block.channels, 3, w_dim);
    if (!layer.noise) return;
    shapes[module + ".noise_strength"] = {};
    shapes[module + ".noise_const"] = {height, width};
  };

  if (index == 0) {
    shapes[prefix + "const"] = {block.channels, height, width};
  } else {
    const int64_t in_channels = architecture.blocks[index - 1].channels;
    shapes[prefix + "resample_filter"] = {block.filter_taps, block.filter_taps};
    add_conv(prefix + "conv0", *block.conv0, in_channels);
    if (architecture.connections == Connections::kResnet) {
      shapes[prefix + "skip.weight"] = {block.channels, in_channels, 1, 1};
    }
  }
  add_conv(prefix + "conv1", block.conv1, block.channels);
  if (block.torgb) add_modulated(shapes, prefix + "torgb", block.channels, architecture.image_channels, 1, w_dim);
}

}  // namespace

Shapes tensor_shapes(const StyleGan3Architecture& architecture) {
  Shapes shapes;
  add_mapping(shapes, architecture.mapping);
  add_input(shapes, architecture.input, architecture.mapping.w_dim);
  for (const StyleGan3Layer& layer : architecture.layers) add_layer(shapes, layer, architecture.mapping.w_dim);
  return shapes;
}

Shapes tensor_shapes(const StyleGan2Architecture& architecture) {
  Shapes shapes;
  add_mapping(shapes, architecture.mapping);
  for (size_t index = 0; index < architecture.blocks.size(); ++index) add_block(shapes, architecture, index);
  return shapes;
}

}  // namespace gan::weights
