// conv2d, group_norm, to_pixels, fourier_features and modulation against their decompositions.
#include <span>

#include "ops/add_layer_norm.h"
#include "ops/conv2d.h"
#include "ops/fourier_features.h"
#include "ops/group_norm.h"
#include "ops/modulation.h"
#include "ops/to_pixels.h"
#include "tests/ops/support.h"

namespace gan::test {
namespace {

class NetworkOps : public OnDevice {
 protected:
  void expect_convolution(const at::Tensor& x, const at::Tensor& weight, int64_t padding, double tolerance) {
    SCOPED_TRACE(c10::str(x.sizes(), " with ", weight.sizes(), ", padding ", padding));
    const at::Tensor expected =
        by_decomposition([&] { return ops::conv2d(x.to(at::kDouble), weight.to(at::kDouble), padding); });
    EXPECT_LE(relative_error(ops::conv2d(x, weight, padding), expected), tolerance);
  }

  Draw draw{2};
};

TEST_P(NetworkOps, Conv2dInFloat32) {
  for (int trial = 0; trial < 40; ++trial) {
    const int64_t kernel = std::array{3, 1, 3, 5}.at(trial % 4), in = draw.between(1, 40);
    const std::vector shape{draw.between(1, 2), in, draw.between(kernel, 21), draw.between(kernel, 37)};
    const at::Tensor x =
        trial % 3 == 0 ? draw.any_layout(shape, device(), at::kFloat) : draw.channels_last(shape, device(), at::kFloat);
    const at::Tensor weight = draw.any_layout({draw.between(1, 40), in, kernel, kernel}, device(), at::kFloat);
    expect_convolution(x, weight, draw.between(0, kernel), 2e-5);
  }
}

TEST_P(NetworkOps, Conv2dAsAMatrixProduct) {
  for (int trial = 0; trial < 30; ++trial) {
    const int64_t in = draw.between(1, 150), side = trial < 10 ? 3 : 23;
    const at::Tensor x = draw.channels_last({draw.between(1, 2), in, draw.between(1, side), draw.between(1, side)},
                                            device(), at::kFloat);
    expect_convolution(x,
                       draw.any_layout({trial % 2 == 0 ? 16 * draw.between(1, 9) : draw.between(1, 150), in, 1, 1},
                                       device(), at::kFloat),
                       0, 2e-5);
  }
}

TEST_P(NetworkOps, ThinConv2dInFloat16) {
  if (on_cpu()) GTEST_SKIP() << "the CPU has no float16 kernel";
  for (const int64_t in : {32, 64, 96, 128}) {
    for (const int64_t out : {32, 64, 96}) {
      const at::Tensor weight = draw.channels_last({out, in, 3, 3}, device(), at::kHalf);
      for (const auto& [n, h, w, padding] :
           {std::array<int64_t, 4>{1, 1, 1, 2}, {3, 7, 15, 2}, {2, 33, 17, 1}, {1, 90, 131, 0}}) {
        expect_convolution(draw.channels_last({n, in, h, w}, device(), at::kHalf), weight, padding,
                           tolerance_of(at::kHalf));
      }
    }
  }
}

TEST_P(NetworkOps, ToPixels) {
  for (int trial = 0; trial < 48; ++trial) {
    SCOPED_TRACE(trial);
    const int64_t n = draw.between(1, 3), colours = draw.between(1, 4);
    const int64_t channels = trial % 4 != 3 ? 8 * draw.between(1, 17) : draw.between(1, 20);
    const std::vector shape{n, channels + 8 * draw.between(0, 1), draw.between(1, 53), draw.between(1, 67)};
    const at::Tensor x = trial < 24 ? draw.channels_last(shape, device(), at::kHalf)
                                    : draw.any_layout(shape, device(), kFloatingTypes.at(trial % 4));
    const at::Tensor weight = draw.normal({colours, channels}, device());
    const at::Tensor scale = draw.normal({n, 7}, device()).narrow(1, 1, colours);
    const at::Tensor bias = draw.normal({colours}, device());
    const auto call = [&] { return ops::to_pixels(x, weight, scale, bias, trial % 3 == 0 ? 2 : 256, 0.25); };
    const at::Tensor miss = call().bytes.to(at::kInt).sub(by_decomposition(call).bytes).abs();
    EXPECT_LE(miss.max().item<int>(), 1);
    EXPECT_LE(miss.sum().item<int>(), 1 + miss.numel() / 1000);  // only a value at the very edge of a level
    EXPECT_FALSE(call().spoiled.any().item<bool>());
  }
}

TEST_P(NetworkOps, ToPixelsMarksOnlyTheSamplesThatAreNotFinite) {
  const at::Tensor x = draw.channels_last({4, 16, 9, 9}, device(), at::kHalf);
  x[1][3][8][8].fill_(std::nan(""));
  x[3][0][0][0].fill_(HUGE_VAL);
  const at::Tensor weight = draw.normal({3, 16}, device());
  const at::Tensor scale = draw.normal({4, 3}, device());
  for (const bool reference : {false, true}) {
    const ops::ReferenceScope scope(reference);
    const at::Tensor spoiled = ops::to_pixels(x, weight, scale, scale[0], 256, 0.25).spoiled.cpu();
    EXPECT_THAT(std::span(spoiled.const_data_ptr<bool>(), 4), testing::ElementsAre(false, true, false, true));
  }
}

TEST_P(NetworkOps, FourierFeaturesFadeAndShiftAsOnTheCpu) {
  const std::vector arguments{draw.normal({3, 4}), draw.normal({3, 3, 3}), draw.normal({21, 2}).mul(3),
                              draw.normal({21})};
  const auto features = [&](at::Device on) {
    return ops::fourier_features(
        arguments[0].to(on), arguments[1].to(on), arguments[2].to(on), arguments[3].to(on),
        {.size = 13, .sampling_rate = 16, .bandwidth = 2, .out_channels = 32, .dtype = at::kFloat});
  };
  const at::Tensor y = features(device());
  EXPECT_TRUE(y.is_contiguous(at::MemoryFormat::ChannelsLast));
  EXPECT_FALSE(y.narrow(1, 21, 11).any().item<bool>());
  EXPECT_LT(relative_error(y, by_decomposition([&] { return features(at::kCPU); })), 1e-4);
}

TEST_P(NetworkOps, ModulationOverBatchesAndDepths) {
  for (const auto& [batch, layers] : {std::pair{1, 1}, {1, 5}, {3, 4}, {19, 35}}) {
    ops::ModulationTables tables;
    for (int i = 0; i < layers; ++i) {
      const int64_t in = draw.between(1, 70);
      tables.weights.push_back(draw.normal({in, 45}, device()));
      tables.biases.push_back(draw.normal({in}, device()));
      if (i + 1 < layers) tables.energies.push_back(draw.normal({draw.between(1, 70), in}, device()).square().add(0.1));
      tables.gains.push_back(0.5 + i);
    }
    const at::Tensor ws = draw.normal({batch, layers + 1, 45}, device()).slice(1, 1);
    const auto call = [&] { return ops::modulation(ws, tables); };
    EXPECT_LT(relative_error(call().styles, by_decomposition(call).styles), 1e-5);
    EXPECT_LT(relative_error(call().scales, by_decomposition(call).scales), 1e-5);
    EXPECT_TRUE(call().styles.abs().amax(2).eq(1).all().item<bool>());

    tables.limit = 1.234;
    EXPECT_TRUE(call().scales.isnan().any().item<bool>());
    EXPECT_TRUE(call().scales.isnan().equal(by_decomposition(call).scales.isnan()));
  }
}

TEST_P(NetworkOps, GroupNorm) {
  for (int trial = 0; trial < 40; ++trial) {
    const at::ScalarType type = trial % 2 == 0 ? at::kFloat : kFloatingTypes.at(trial / 2 % 4);
    const int64_t groups = draw.coin() ? 16 : 3, channels = groups * draw.between(1, 4);
    const std::vector shape{draw.between(1, 3), channels, draw.between(2, 40), draw.between(2, 40)};
    const at::Tensor x =
        draw.coin() ? draw.any_layout(shape, device(), type) : draw.channels_last(shape, device(), type);
    const at::Tensor vectors = draw.normal({channels, 3}, device(), type).t();
    ops::GroupNormOptions options{.groups = groups, .silu = draw.coin()};
    if (draw.coin()) options.input_bias = vectors[2];
    const auto call = [&] { return ops::group_norm(x, vectors[0], vectors[1], options); };
    EXPECT_LE(relative_error(call(), by_decomposition(call)), tolerance_of(type)) << trial;
    EXPECT_TRUE(call().is_contiguous(x.suggest_memory_format()));
  }
}

TEST_P(NetworkOps, GroupNormKeepsTheVarianceOfAMapFarFromZero) {
  const at::Tensor x = draw.channels_last({2, 32, 90, 70}, device(), at::kFloat).add(1000);
  const auto in = [&](at::ScalarType type) {
    return ops::group_norm(x.to(type), x.new_ones({32}, type), x.new_zeros({32}, type), {.groups = 8});
  };
  EXPECT_LE(relative_error(in(at::kFloat), in(at::kDouble)), 1e-4);
}

TEST_P(NetworkOps, AddLayerNorm) {
  for (const int64_t columns : {2, 33, 512, 1024, 1025}) {
    for (const at::ScalarType type : {at::kHalf, at::kFloat}) {
      const at::Tensor x = draw.normal({2, columns, 7}, device()).add(5).transpose(1, 2);
      const at::Tensor branch = draw.normal(x.sizes(), device(), at::kHalf);
      const at::Tensor vectors = draw.normal({columns, 2}, device()).t();
      const ops::NormedSum y = ops::add_layer_norm(x, branch, vectors[0], vectors[1], type);
      const at::Tensor sum = x.to(at::kDouble).add(branch);
      const at::Tensor centred = sum.sub(sum.mean(2, true));
      const at::Tensor normed = centred.div(centred.square().mean(2, true).add(1e-5).sqrt());
      EXPECT_LE(relative_error(y.sum, sum), tolerance_of(at::kFloat));
      EXPECT_EQ(y.normed.scalar_type(), type);
      EXPECT_LE(relative_error(y.normed, normed.mul(vectors[0]).add(vectors[1])), tolerance_of(type)) << columns;
    }
  }
}
GAN_ON_EACH_DEVICE(NetworkOps);

TEST(NetworkOpsContract, ABrokenOneNamesTheArgument) {
  Draw draw(3);
  const at::Tensor x = draw.normal({1, 4, 2, 2});
  EXPECT_THAT([&] { ops::conv2d(x, draw.normal({2, 3, 1, 1}), 0); }, Refuses("weight must have shape [2, 4, 1, 1]"));
  EXPECT_THAT([&] { ops::conv2d(x, draw.normal({2, 4, 3, 3}), 0); }, Refuses("padding 0", "kernel of 3"));
  EXPECT_THAT([&] { ops::group_norm(x, x, x); }, Refuses("groups must divide x's 4 channels, but is 32"));
  EXPECT_THAT([&] { ops::to_pixels(x, draw.normal({5, 4}), x, x, 1, 1); }, Refuses("weight must be", "[5, 4]"));
  EXPECT_THAT([&] { ops::fourier_features(x, x, x, x, {4, 16, 2, 16, at::kFloat}); }, Refuses("pose must have shape"));
}

}  // namespace
}  // namespace gan::test
