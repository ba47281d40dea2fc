// The operators that run on tiled_conv from sm_80 on, against plain convolutions in float64.
#include <ATen/ops/cat.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/conv_transpose2d.h>

#include "ops/conv2d.h"
#include "ops/dense_block.h"
#include "ops/split_conv.h"
#include "tests/ops/support.h"

namespace gan::test {
namespace {

/// bf16x3 keeps 16 bits of each operand.
constexpr double kSplitTolerance = 0x1p-16;

class TiledConv : public OnDevice {
 protected:
  TiledConv() { at::globalContext().setAllowTF32CuDNN(false); }

  /// Sides from one pixel to more than a tile's width. On a GPU, the last trials give each block several tiles.
  at::Tensor any_map(int trial, int64_t channels, at::ScalarType type) {
    const int64_t side = on_cpu() ? 12 : trial >= trials() - 4 ? 260 : trial % 2 == 0 ? 6 : 70;
    const std::vector shape{draw_.between(1, 3), channels, draw_.between(1 + side / 7, side), draw_.between(1, side)};
    return trial % 7 == 6 ? draw_.any_layout(shape, device(), type) : draw_.channels_last(shape, device(), type);
  }

  at::Tensor kernel(int64_t first, int64_t second, int64_t side, at::ScalarType type) {
    return draw_.any_layout({first, second, side, side}, device(), type).div(std::sqrt(second * side * side));
  }

  int trials() const { return on_cpu() ? 8 : 32; }
  static at::Tensor wide(const at::Tensor& tensor) { return tensor.to(at::kDouble); }

  Draw draw_{14};
};

TEST_P(TiledConv, ASplitConvolutionKeepsSixteenBits) {
  for (int trial = 0; trial < trials(); ++trial) {
    const at::Tensor x = any_map(trial, std::array{4, 20, 64, 100, 7}.at(trial % 5), at::kFloat);
    const int64_t side = trial % 3 == 0 ? 1 : 3;
    const at::Tensor weight = kernel(std::array{32, 52, 128, 200}.at(trial % 4), x.size(1), side, at::kFloat);
    const int64_t padding = draw_.between(std::min(x.size(2), x.size(3)) < side ? 1 : 0, side - 1);
    const at::Tensor exact = at::conv2d(wide(x), wide(weight), {}, 1, at::IntArrayRef{padding});
    EXPECT_LT(relative_error(ops::split_conv2d(x, weight, padding), exact), kSplitTolerance) << trial;
  }
}

TEST_P(TiledConv, ASplitTransposedConvolutionKeepsSixteenBits) {
  for (int trial = 0; trial < trials(); ++trial) {
    const at::Tensor x = any_map(trial, std::array{4, 20, 64, 100, 7}.at(trial % 5), at::kFloat);
    const at::Tensor weight = kernel(x.size(1), std::array{8, 32, 72}.at(trial % 3), 3, at::kFloat);
    const at::Tensor exact = at::conv_transpose2d(wide(x), wide(weight), {}, 2);
    EXPECT_LT(relative_error(ops::split_conv_transpose2d(x, weight), exact), kSplitTolerance) << trial;
  }
}

TEST_P(TiledConv, ASplitConvolutionHasTheRangeOfFloat32AndALongSumDoesNotShrink) {
  const at::Tensor weight = kernel(64, 512, 3, at::kFloat);
  for (const double size : {1e-25, 1.0, 1e25}) {
    const at::Tensor x = draw_.channels_last({1, 512, 9, 9}, device(), at::kFloat).mul(size);
    const at::Tensor exact = at::conv2d(wide(x), wide(weight), {}, 1, at::IntArrayRef{1});
    const at::Tensor y = wide(ops::split_conv2d(x, weight, 1));
    EXPECT_LT(y.sub(exact).norm().div(exact.norm()).item<double>(), 1e-5) << size;
    EXPECT_NEAR(y.mul(exact).sum().div(exact.square().sum()).item<double>(), 1, 2e-6) << size;
  }
}

TEST_P(TiledConv, Float16WithAnOddCountOfChannelsIsRoundedOnce) {
  for (int trial = 0; trial < trials(); ++trial) {
    const at::Tensor x = any_map(trial, std::array{8, 48, 80, 96, 104}.at(trial % 5), at::kHalf);
    const at::Tensor weight = kernel(std::array{88, 208, 328, 120}.at(trial % 4), x.size(1), 3, at::kHalf);
    const int64_t padding = draw_.between(std::min(x.size(2), x.size(3)) < 3 ? 1 : 0, 2);
    const at::Tensor exact = at::conv2d(wide(x), wide(weight), {}, 1, at::IntArrayRef{padding});
    EXPECT_LT(relative_error(ops::conv2d(x, weight, padding), exact), tolerance_of(at::kHalf)) << trial;
  }
}

TEST_P(TiledConv, ADenseBlockIsItsLayersOverAllThatCameBefore) {
  const at::ScalarType type = on_cpu() ? at::kFloat : at::kHalf;
  for (int trial = 0; trial < trials(); ++trial) {
    const at::Tensor x = any_map(trial, std::array{64, 64, 32, 96, 24}.at(trial % 5), type);
    const int layers = std::array{5, 5, 1, 2, 5, 6}.at(trial % 6);
    const at::Tensor mask =
        draw_.normal({x.size(0), 1, x.size(2), x.size(3)}, device()).gt(trial % 3 == 0 ? -1 : -99).to(type);
    std::vector<at::Tensor> weights, biases;
    at::Tensor seen = wide(x), exact;
    for (int i = 0; i < layers; ++i) {
      weights.push_back(kernel(i + 1 < layers ? 32 : x.size(1), seen.size(1), 3, type));
      biases.push_back(draw_.normal({weights[i].size(0)}, device(), type));
      exact = at::conv2d(seen, wide(weights[i]), wide(biases[i]), 1, at::IntArrayRef{1});
      seen = at::cat({seen, exact.maximum(exact.mul(0.2)).mul(mask)}, 1);
    }
    const at::Tensor y =
        ops::dense_block(x, weights, biases, 0.2, 0.3, trial % 3 == 0 ? std::optional(mask) : std::nullopt);
    EXPECT_LT(relative_error(y, wide(x).add(exact, 0.3).mul(mask)), 2 * tolerance_of(type)) << trial;
  }
}
GAN_ON_EACH_DEVICE(TiledConv);

TEST(TiledConvContract, ABrokenOneNamesTheArgument) {
  Draw draw(3);
  const at::Tensor x = draw.normal({1, 4, 3, 3}), weight = draw.normal({2, 4, 3, 3}), bias = draw.normal({2});
  EXPECT_THAT([&] { ops::split_conv_transpose2d(x, weight); }, Refuses("weight must have shape [4, 4, 3, 3]"));
  EXPECT_THAT([&] { ops::dense_block(x, {weight}, {}, 0.2, 1); }, Refuses("1 weights and 0 biases"));
  EXPECT_THAT([&] { ops::dense_block(x, {weight, weight}, {bias, bias}, 0.2, 1); }, Refuses("shape [4, 6, 3, 3]"));
}

}  // namespace
}  // namespace gan::test
