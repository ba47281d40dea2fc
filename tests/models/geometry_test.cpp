// That trimming leaves the picture as it is, the goldens show. This shows that it trims.
#include "models/stylegan3/geometry.h"

#include <gmock/gmock.h>

#include "hub/network.h"

namespace gan::test {
namespace {

using models::stylegan3::LayerGeometry;
using testing::ElementsAre;

std::vector<LayerGeometry> trimmed(const std::string& preset) {
  return models::stylegan3::trimmed_layers(
      std::get<weights::StyleGan3Model>(hub::open_network("random:" + preset)).architecture);
}

TEST(Geometry, AConvolutionGivesUpItsPaddingFirst) {
  const std::vector<LayerGeometry> layers = trimmed("stylegan3-t-1024");
  EXPECT_EQ(layers[7].conv_padding, 0);
  EXPECT_EQ(layers[7].conv_size(), 146);
  EXPECT_THAT(layers[7].padding, ElementsAre(2, -1, 2, -1));
  EXPECT_EQ(layers[6].conv_padding, 2);
  EXPECT_EQ(layers[6].out_size, 148);
  EXPECT_EQ(layers[12].out_size, 1036);
}

TEST(Geometry, EveryLayerStillFeedsTheNext) {
  for (const char* preset : {"stylegan3-t-256", "stylegan3-r-256"}) {
    const std::vector<LayerGeometry> layers = trimmed(preset);
    for (size_t i = 0; i + 1 < layers.size(); ++i) {
      const LayerGeometry& layer = layers[i];
      const int64_t high = layer.conv_size().width * layer.up + layer.padding[0] + layer.padding[1] - layer.up_taps + 1;
      EXPECT_EQ((high - layer.down_taps) / layer.down + 1, layer.out_size.width) << layer.name;
      EXPECT_EQ(layer.out_size, layers[i + 1].in_size) << layer.name;
    }
    EXPECT_EQ(layers.back().out_size, 256);
  }
}

}  // namespace
}  // namespace gan::test
