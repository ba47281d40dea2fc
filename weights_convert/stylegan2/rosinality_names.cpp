#include "weights_convert/stylegan2/rosinality_names.h"

#include "base/text.h"
#include "weights_convert/stylegan2/architecture.h"

namespace gan::convert::stylegan2 {

std::vector<Renaming> renamings(const Spelling& spelling, size_t mapping_layers, size_t blocks) {
  using enum Renaming::Kind;
  std::vector<Renaming> all;
  const auto add_dense = [&](const std::string& ours, const std::string& theirs) {
    all.push_back({ours + ".weight", theirs + ".weight", 0, 2});
    all.push_back({ours + ".bias", theirs + ".bias", 0, 1});
  };
  const auto add_modulated = [&](const std::string& ours, const std::string& theirs) {
    all.push_back({ours + ".weight", concat(theirs, spelling.convolution, ".weight"), 1, 4});
    add_dense(ours + ".affine", concat(theirs, spelling.convolution, ".modulation"));
  };
  const auto layer_name = [&](size_t layer) {
    return layer == 0 ? std::string(spelling.first_layer) : concat(spelling.layers, layer - 1);
  };
  const auto add_layer = [&](const std::string& ours, size_t layer) {
    const std::string theirs = layer_name(layer);
    add_modulated(ours, theirs);
    all.push_back({ours + ".bias", theirs + ".activate.bias", 0, 1});
    all.push_back({ours + ".noise_strength", concat(theirs, spelling.noise_strength), 1, 0});
    all.push_back({ours + ".noise_const", concat(spelling.noise, layer), 2, 2, kNoise});
  };

  for (size_t index = 0; index < mapping_layers; ++index) {  // Their layer 0 is the normalisation.
    add_dense(concat("mapping.fc", index), concat(spelling.mapping, index + 1));
  }
  all.push_back({"synthesis.b4.const", std::string(spelling.constant), 1, 3});
  for (size_t index = 0; index < blocks; ++index) {
    const std::string block = block_module(index);
    const std::string rgb = index == 0 ? "to_rgb1" : concat("to_rgbs.", index - 1);
    if (index > 0) {
      add_layer(block + ".conv0", 2 * index - 1);
      const std::string blur = concat(layer_name(2 * index - 1), spelling.convolution, ".blur");
      for (const std::string& filter : {blur, rgb + ".upsample"}) {
        all.push_back({block + ".resample_filter", filter + ".kernel", 0, 2, kFilter});
      }
    }
    add_layer(block + ".conv1", 2 * index);
    add_modulated(block + ".torgb", rgb);
    all.push_back({block + ".torgb.bias", rgb + ".bias", 1, 3, kRgbBias});
  }
  return all;
}

}  // namespace gan::convert::stylegan2
