#include "models/step_costs.h"

#include <span>

#include "base/text.h"
#include "models/stylegan2/block.h"
#include "models/stylegan3/geometry.h"
#include "weights/fixed/face_plans.h"

namespace gan::models {
namespace {

using Steps = std::vector<StepCost>;

double map_values(weights::MapSize size, int64_t channels) { return static_cast<double>(size.pixels() * channels); }

void add_synthesis(const weights::StyleGan3Architecture& architecture, double element_bytes, Steps& steps) {
  const std::vector<stylegan3::LayerGeometry> layers = stylegan3::trimmed_layers(architecture);
  const double features = map_values(layers.front().in_size, architecture.input.channels);
  steps.push_back({"input", "features", 2 * features * architecture.input.channels, features * element_bytes});
  const std::span filtered(layers.begin(), layers.end() - 1);
  for (const stylegan3::LayerGeometry& layer : filtered) {
    const weights::MapSize convolved = layer.conv_size(), out = layer.out_size;
    const double input = map_values(layer.in_size, layer.in_channels);
    const double sums = map_values(convolved, layer.out_channels);
    const double output = map_values(layer.out_size, layer.out_channels);
    const double conv_flop = 2 * sums * map_values(layer.kernel, layer.in_channels);
    // The filters count as polyphase passes, and a radial filter as a separable one.
    const weights::MapSize high(out.width * layer.down, out.height * layer.down);
    const int64_t products = (convolved.height + high.height) * high.width * layer.up_taps / layer.up +
                             (high.height + out.height) * out.width * layer.down_taps;
    const auto filter_flop = static_cast<double>(2 * products * layer.out_channels);
    if (layer.is_thin()) {
      steps.push_back({layer.name, "both", conv_flop + filter_flop, (input + output) * element_bytes});
    } else {
      steps.push_back({layer.name, "conv", conv_flop, (input + sums) * element_bytes});
      steps.push_back({layer.name, "filter", filter_flop, (sums + output) * element_bytes});
    }
  }
  // The last filter goes on through ToRGB, and writes bytes in the place of its map.
  const double map = map_values(layers.back().in_size, layers.back().in_channels);
  steps.back().step = "pixels";
  steps.back().flop += 2 * map * layers.back().out_channels;
  steps.back().bytes += map_values(layers.back().out_size, layers.back().out_channels) - map * element_bytes;
}

void add_synthesis(const weights::StyleGan2Architecture& architecture, double element_bytes, Steps& steps) {
  constexpr double kFlopOfATap = 2 * 3 * 3;
  const auto image = static_cast<double>(architecture.height() * architecture.width() * architecture.image_channels);
  double input = 0;
  for (size_t index = 0; index < architecture.blocks.size(); ++index) {
    const weights::StyleGan2Block& block = architecture.blocks[index];
    const std::string name = weights::StyleGan2Architecture::block_name(index);
    const int64_t height = architecture.const_height << index, width = architecture.const_width << index;
    const auto map = static_cast<double>(height * width * block.channels);
    const bool thin = stylegan2::is_thin(architecture, index, element_bytes == 2);
    const auto add = [&](const char* conv, const char* pass, double flop, double read, double between, double written) {
      steps.push_back({name, conv, flop, read + (thin ? written : between)});
      if (!thin) steps.push_back({name, pass, 0, between + written});
    };
    const double map_bytes = map * element_bytes;
    if (block.conv0) {
      const auto unblurred = static_cast<double>((height + 1) * (width + 1) * block.channels);
      add("conv0", "blur", kFlopOfATap * input * block.channels, input * element_bytes, unblurred * element_bytes,
          map_bytes);
    }
    add("conv1", block.torgb ? "rgb" : "act", kFlopOfATap * map * block.channels, map_bytes, map_bytes,
        index + 1 < architecture.blocks.size() ? map_bytes : image * sizeof(float));
    input = map;
  }
  steps.push_back({"image", "pixels", 0, image * (sizeof(float) + 1)});
}

/// The number of weights in the matrices and the convolutions under `layer`.
double weights_under(const weights::FixedModel& model, const std::string& layer) {
  double count = 0;
  for (const auto& [name, tensor] : model.tensors) {
    if (name.starts_with(layer + ".") && tensor.shape.size() > 1) count += static_cast<double>(tensor.size());
  }
  return count;
}

}  // namespace

Steps generator_steps(const weights::GeneratorModel& model, double element_bytes) {
  Steps steps{{"mapping", "dense"}, {"all", "styles"}};
  std::visit([&](const auto& kind) { add_synthesis(kind.architecture, element_bytes, steps); }, model);
  return steps;
}

// Each weight of a block is used once for each pixel of its output. After a doubling, 4 of the 9 taps are distinct.
Steps codeformer_steps(const weights::FixedModel& model, double element_bytes, bool with_fusion) {
  namespace plan = weights::codeformer;
  Steps steps;
  int64_t side = 512, channels = 3;
  const auto add = [&](const std::string& layer, const char* step, double input, double share_of_taps) {
    steps.push_back({layer, step, 2 * weights_under(model, layer) * map_values(side, 1) * share_of_taps,
                     (input + map_values(side, channels)) * element_bytes});
  };
  const auto add_chain = [&](const std::string& chain, std::span<const plan::Block> blocks, bool fused) {
    for (size_t index = 0; index < blocks.size(); ++index) {
      const plan::Block& block = blocks[index];
      if (block.kind == plan::kNorm) continue;  // The convolution that follows applies it.
      const double input = map_values(side, channels);
      side = block.kind == plan::kUp ? 2 * side : block.kind == plan::kDown ? side / 2 : side;
      channels = block.channels;
      add(concat(chain, ".blocks.", index), "block", input, block.kind == plan::kUp ? 4.0 / 9 : 1);
      if (fused && plan::has_fusion(model.architecture, block.skip)) {
        add(concat("fuse_convs_dict.", block.skip), "fusion", map_values(side, channels), 1);
      }
    }
  };
  add_chain("encoder", plan::kEncoder, false);
  add("ft_layers", "transformer", map_values(side, channels), 1);
  steps.back().flop += 2 * plan::kTokens * (weights_under(model, "feat_emb") + weights_under(model, "idx_pred_layer"));
  add_chain("generator", plan::kGenerator, with_fusion);
  return steps;
}

}  // namespace gan::models
