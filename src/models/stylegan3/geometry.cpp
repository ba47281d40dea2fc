#include "models/stylegan3/geometry.h"

#include <algorithm>
#include <ranges>

namespace gan::models::stylegan3 {
namespace {

/// The pixels on every side of the convolution's result that the filter never reads.
int64_t unread_rim(const LayerGeometry& layer) {
  const auto& [left, right, top, bottom] = layer.padding;
  // A pixel is the first of its `up` samples, so a crop takes it sooner at the start than at the end.
  const int64_t cropped = std::min(layer.up - 1 - std::max(left, top), -std::max(right, bottom));
  return std::clamp<int64_t>(cropped / layer.up, 0, (layer.conv_size().shorter() - 1) / 2);
}

}  // namespace

std::vector<LayerGeometry> trimmed_layers(const weights::StyleGan3Architecture& architecture) {
  std::vector<LayerGeometry> layers;
  layers.reserve(architecture.layers.size());
  for (const weights::StyleGan3Layer& layer : architecture.layers) layers.push_back({layer, layer.kernel - 1});

  int64_t unread = 0;  // by the next layer
  for (LayerGeometry& layer : std::views::reverse(layers)) {
    layer.out_size = layer.out_size.grown(-2 * unread);
    for (int64_t& side : layer.padding) side -= unread * layer.down;
    const int64_t rim = unread_rim(layer);
    for (int64_t& side : layer.padding) side += rim * layer.up;
    unread = std::max<int64_t>(rim - layer.conv_padding, 0);
    layer.conv_padding -= rim - unread;
    layer.in_size = layer.in_size.grown(-2 * unread);
  }
  return layers;
}

}  // namespace gan::models::stylegan3
