#include <algorithm>

#include "weights/checks.h"
#include "weights/rules.h"

namespace gan::weights {
namespace {

void check_layer(const StyleGan2Layer& layer, const Rules& rules) {
  rules.known_activation(layer.activation);
  rules.positive("gain", layer.gain);
  rules.positive("epsilon", layer.epsilon);
  if (layer.conv_clamp) rules.positive("conv_clamp", *layer.conv_clamp);
}

void check_block(const StyleGan2Architecture& architecture, size_t index, std::string_view cure) {
  const StyleGan2Block& block = architecture.blocks[index];
  const std::string module = "synthesis." + StyleGan2Architecture::block_name(index);
  const Rules rules(module, cure);
  rules.within("channels", block.channels, 1, kMaxWidth);
  if (index == 0) {
    rules.equal("filter_taps", block.filter_taps, 0, "as the first block does not resample");
  } else {
    rules.within("filter_taps", block.filter_taps, 2, kMaxStyleGan2Taps);
  }
  rules.require(block.conv0.has_value() == (index > 0), "conv0 must be in every block but the first");
  const bool makes_image = architecture.connections == Connections::kSkip || index + 1 == architecture.blocks.size();
  rules.require(block.torgb.has_value() == makes_image,
                "torgb must be in every block with skip connections, and otherwise in the last alone");

  if (block.conv0) check_layer(*block.conv0, Rules(module + ".conv0", cure));
  check_layer(block.conv1, Rules(module + ".conv1", cure));
  if (block.torgb && block.torgb->conv_clamp) {
    Rules(module + ".torgb", cure).positive("conv_clamp", *block.torgb->conv_clamp);
  }
}

/// Limits the size of the feature maps: a narrow block adds next to nothing to a file, but makes them four times as
/// large.
void check_map_sizes(const StyleGan2Architecture& architecture, const Rules& rules) {
  constexpr int64_t kAlwaysAllowed = int64_t{32} * 1024 * 1024;  // the last feature map of config F
  constexpr int64_t kAllowedForEachWeight = 64;
  constexpr int64_t kNeverExceeded = int64_t{1} << 30;
  int64_t weights = 0;
  int64_t largest = 0;
  int64_t pixels = architecture.const_height * architecture.const_width;
  for (const StyleGan2Block& block : architecture.blocks) {
    weights += block.channels * block.channels * 3 * 3;
    largest = std::max(largest, std::max(block.channels, architecture.image_channels) * pixels);
    pixels *= 4;
  }
  const int64_t allowed = std::clamp(kAllowedForEachWeight * weights, kAlwaysAllowed, kNeverExceeded);
  rules.require(largest <= allowed, "its largest map has ", largest, " values, but a network of its size may have ",
                allowed);
}

}  // namespace

void check_architecture(const StyleGan2Architecture& architecture, std::string_view cure) {
  const Rules synthesis("synthesis", cure);
  synthesis.within("the number of blocks", std::ssize(architecture.blocks), 1, kMaxBlocks);
  synthesis.within("const_height", architecture.const_height, 1, kMaxResolution);
  synthesis.within("const_width", architecture.const_width, 1, kMaxResolution);
  synthesis.within("the picture's height", architecture.height(), 1, kMaxResolution);
  synthesis.within("the picture's width", architecture.width(), 1, kMaxResolution);
  synthesis.within("image_channels", architecture.image_channels, 1, kMaxImageChannels);
  check_mapping(architecture.mapping, cure);
  for (size_t index = 0; index < architecture.blocks.size(); ++index) check_block(architecture, index, cure);
  check_map_sizes(architecture, synthesis);
}

}  // namespace gan::weights
