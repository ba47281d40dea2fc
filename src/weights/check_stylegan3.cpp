#include <array>
#include <cmath>

#include "checkpoint/content_error.h"
#include "weights/checks.h"
#include "weights/rules.h"

namespace gan::weights {
namespace {

using checkpoint::excerpt;

constexpr int64_t kMaxSize = kMaxResolution + 1024;  // a feature map has a margin around the picture
constexpr int64_t kMaxKernel = 15;
constexpr int64_t kMaxFactor = 64;
constexpr int64_t kMaxTaps = 512;

void check_size(const char* field, MapSize size, const Rules& rules) {
  for (const int64_t side : {size.width, size.height}) rules.within(field, side, 1, kMaxSize);
}

void check_input(const StyleGan3Input& input, const Rules& rules) {
  rules.within("channels", input.channels, 1, kMaxWidth);
  check_size("size", input.size, rules);
}

void check_ranges(const StyleGan3Layer& layer, const Rules& rules) {
  rules.within("out_channels", layer.out_channels, 1, kMaxWidth);
  check_size("out_size", layer.out_size, rules);
  rules.within("kernel", layer.kernel, 1, kMaxKernel);
  rules.within("up", layer.up, 1, kMaxFactor);
  rules.within("down", layer.down, 1, kMaxFactor);
  rules.within("up_taps", layer.up_taps, 1, kMaxTaps);
  rules.within("down_taps", layer.down_taps, 1, kMaxTaps);
  rules.require(!layer.radial || layer.down_taps > 1, "it is radial, but has no filter for going down");
  if (layer.conv_clamp) rules.positive("conv_clamp", *layer.conv_clamp);
  for (const int64_t padding : layer.padding) rules.within("padding", padding, -kMaxSize, kMaxSize);
}

void check_padding(const StyleGan3Layer& layer, const Rules& rules) {
  const auto [left, right, top, bottom] = layer.padding;
  const std::array<int64_t, 4> centred = centred_padding(layer);
  const MapSize total(centred[0] + centred[1], centred[2] + centred[3]);
  rules.require(MapSize(left + right, top + bottom) == total, "padding is ", checkpoint::list_text(layer.padding),
                ", but must add up to ", total, " on each axis to take size ", layer.in_size, " to ", layer.out_size);
}

void check_image_layer(const StyleGan3Layer& layer, const Rules& rules) {
  rules.within("out_channels", layer.out_channels, 1, kMaxImageChannels);
  const bool pointwise = layer.kernel == 1 && layer.up == 1 && layer.down == 1 && layer.up_taps == 1 &&
                         layer.down_taps == 1 && layer.padding == std::array<int64_t, 4>{};
  rules.require(pointwise, "it makes the image, so must have kernel 1 and no resampling, filters or padding");
}

void check_layers(const StyleGan3Architecture& architecture, std::string_view cure) {
  int64_t channels = architecture.input.channels;
  MapSize size = architecture.input.size;
  for (size_t index = 0; index < architecture.layers.size(); ++index) {
    const StyleGan3Layer& layer = architecture.layers[index];
    const Rules rules(concat("layer ", index, " (", excerpt(layer.name), ")"), cure);
    rules.equal("in_channels", layer.in_channels, channels, "the channels that it is given");
    rules.require(layer.in_size == size, "in_size is ", layer.in_size, ", but must be ", size,
                  ", the size that it is given");
    check_ranges(layer, rules);
    if (&layer == &architecture.layers.back()) check_image_layer(layer, rules);
    check_padding(layer, rules);
    channels = layer.out_channels;
    size = layer.out_size;
    const auto name = [&](int64_t side) { return concat("L", index, "_", side, "_", channels); };
    rules.require(layer.name == name(size.width) || layer.name == name(size.height),
                  "its place, out_size and out_channels are those of ", name(size.width));
  }
}

void check_rates(const StyleGan3Architecture& architecture, const Rules& rules) {
  const StyleGan3Input& input = architecture.input;
  rules.positive("sampling_rate", input.sampling_rate);
  rules.positive("bandwidth", input.bandwidth);
  rules.require(input.bandwidth < input.sampling_rate / 2, "bandwidth is ", input.bandwidth,
                ", but must be below half the sampling rate of ", input.sampling_rate);
  if (!architecture.layers.back().out_size.is_square()) return;  // A fork may measure its rates along either side.
  const double rate = input_sampling_rate(architecture.layers);
  rules.require(std::abs(input.sampling_rate / rate - 1) < 1e-9, "sampling_rate is ", input.sampling_rate,
                ", but the layers' factors and the resolution need ", rate);
}

}  // namespace

void check_architecture(const StyleGan3Architecture& architecture, std::string_view cure) {
  const Rules synthesis("synthesis", cure);
  const Rules input("synthesis.input", cure);
  synthesis.within("the number of layers", std::ssize(architecture.layers), 2, kMaxLayers);
  synthesis.within("the resolution", architecture.resolution(), 1, kMaxResolution);
  synthesis.positive("output_scale", architecture.output_scale);
  check_mapping(architecture.mapping, cure);
  check_input(architecture.input, input);
  check_layers(architecture, cure);
  check_rates(architecture, input);
}

}  // namespace gan::weights
