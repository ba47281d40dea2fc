// The float16 filtered_lrelu for StyleGAN3's shapes, in both of its forms.
#include <ATen/ops/arange.h>

#include <cstdlib>

#include "ops/filtered_pixels.h"
#include "tests/ops/support.h"

namespace gan::test {
namespace {

struct LayerShape {
  int64_t batch, height, width, channels, up, terms;
  std::array<int64_t, 4> padding;
  double deviation = 1, slope = 0.2;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): how GoogleTest gives a fixture a parameter
class TensorCore : public OnGpu, public testing::WithParamInterface<const char*> {
 protected:
  TensorCore() { setenv("GAN_OPS_FILTER", GetParam(), 1); }
  ~TensorCore() override { unsetenv("GAN_OPS_FILTER"); }

  /// A windowed sinc with every tap disturbed, so that a flipped or shifted filter cannot pass.
  at::Tensor lopsided_filter(int64_t taps) {
    const at::Tensor t = at::arange(taps).sub((taps - 1) / 2.0).div(taps);
    const at::Tensor f = t.mul(5).sinc().mul(t.mul(std::numbers::pi).cos()).add(draw.normal({taps}), 0.12);
    return f.div(f.sum());
  }

  ops::FilteredLReluOptions options_for(const LayerShape& k) {
    at::Tensor fd = lopsided_filter(12);
    if (k.terms > 1) fd = fd.outer(lopsided_filter(12));
    for (int64_t term = 1; term < k.terms; ++term) fd = fd.add(draw.normal({12}).outer(draw.normal({12})), 0.005);
    return {.fu = lopsided_filter(6 * k.up),
            .fd = fd,
            .b = draw.normal({k.channels}, device(), at::kHalf),
            .up = k.up,
            .down = 2,
            .padding = k.padding,
            .slope = k.slope,
            .clamp = 256,
            .flip_filter = draw.coin()};
  }

  void check(const LayerShape& k) {
    SCOPED_TRACE(c10::str(k.height, "x", k.width, "x", k.channels, " up ", k.up, " terms ", k.terms));
    const auto padded = [&] { return (k.channels + 7) / 8 * 8 + 8 * draw.between(0, 5); };
    const at::Tensor x =
        draw.channels_last({k.batch, padded(), k.height, k.width}, device(), at::kHalf).mul_(k.deviation);
    x.slice(1, k.channels).fill_(std::nan(""));
    const at::Tensor scales = draw.normal({2, k.batch, k.channels}, device()).mul(0.3).add(1);
    const int64_t out_channels = padded();
    ops::FilteredLReluOptions options = options_for(k);
    const at::Tensor y = ops::modulated_filtered_lrelu(x, scales[0], scales[1], out_channels, options);

    options.b = options.b->to(at::kDouble);
    const at::Tensor exact = by_decomposition(
        [&] { return ops::modulated_filtered_lrelu(x.to(at::kDouble), scales[0], scales[1], out_channels, options); });
    EXPECT_LT(relative_error(y, exact), 5e-3);
    const auto error = y.sub(exact).norm().div(exact.norm()).item<double>();
    EXPECT_LT(error, 2e-3);
    // The generic kernel would round only once, so this shows which of the two ran.
    EXPECT_EQ(y.ne(exact.to(at::kHalf)).sum().item<int64_t>() > exact.count_nonzero().item<int64_t>() / 10,
              k.terms <= 3);
    EXPECT_FALSE(y.slice(1, k.channels).any().item<bool>());
  }

  Draw draw{4};
};

TEST_P(TensorCore, SmallCases) {
  for (const int64_t terms : {1, 2, 3, 4}) {
    check({1, 30, 13, 19, 2, terms, {9, 8, 9, 8}});
    check({1, 30, 13, 19, 4, terms, {-6, -9, -6, -9}});
  }
}

TEST_P(TensorCore, AwkwardSizesAndPaddings) {
  const std::vector<LayerShape> cases{
      {2, 38, 38, 64, 2, 1, {9, 8, 9, 8}},         {2, 38, 38, 51, 4, 1, {-6, -9, -6, -9}},
      {1, 67, 95, 81, 2, 1, {-11, -12, -11, -12}}, {3, 41, 63, 1, 2, 1, {10, 7, 8, 11}},
      {1, 23, 51, 96, 4, 1, {-5, 3, 7, -2}},       {1, 31, 37, 33, 4, 1, {12, 0, -4, 30}},
      {1, 29, 40, 32, 4, 1, {27, 14, 33, 1}},      {2, 3, 3, 32, 2, 1, {9, 8, 9, 8}},
      {1, 1, 1, 32, 4, 1, {17, 16, 18, 17}},       {1, 40, 71, 8, 2, 1, {41, 70, 60, 45}},
      {2, 43, 66, 64, 2, 2, {11, 10, 11, 10}},     {1, 43, 66, 23, 2, 3, {8, 10, 10, 10}},
      {2, 36, 29, 64, 4, 2, {-2, -5, -2, -5}},     {1, 36, 29, 45, 4, 3, {-1, -5, -3, -5}},
      {4, 150, 64, 203, 2, 1, {9, 8, 9, 8}},       {4, 86, 35, 203, 4, 2, {-6, -9, -6, -9}}};
  for (const LayerShape& k : cases) check(k);
}

TEST_P(TensorCore, MoreBlocksThanTheCardHolds) {
  check({9, 45, 250, 250, 2, 1, {9, 8, 9, 8}});
  check({9, 35, 130, 203, 4, 2, {-6, -9, -6, -9}});
}

TEST_P(TensorCore, AHalfEmptyLastGroupTakesTwoStrips) {
  for (int trial = 0; trial < 16; ++trial) {
    const int64_t channels = std::array{3, 16, 38, 43}.at(trial % 4), up = trial / 4 % 2 == 0 ? 2 : 4;
    const LayerShape k{2, draw.between(9, 50), draw.between(9, 220), channels, up, 1, {9 + trial / 8, 8, 9, 8}};
    const at::Tensor x = draw.channels_last({2, 48, k.height, k.width}, device(), at::kHalf);
    const at::Tensor scales = draw.normal({2, 2, channels}, device()).mul(0.3).add(1);
    const ops::FilteredLReluOptions options = options_for(k);
    const int64_t padded = (channels + 15) / 16 * 16;
    const auto call = [&] { return ops::modulated_filtered_lrelu(x, scales[0], scales[1], padded, options); };
    EXPECT_LT(relative_error(call(), by_decomposition(call)), 5e-3) << trial;
  }
}

TEST_P(TensorCore, OneLargeValueAnywhereIsClamped) {
  for (const int64_t up : {2, 4}) {
    // Each sample has its value in another row, and so in another reader's row of another step.
    const at::Tensor x = draw.channels_last({40, 32, 40, 130}, device(), at::kHalf);
    for (int64_t n = 0; n < x.size(0); ++n) x[n][n % 32][n][draw.between(0, 129)].fill_(n % 2 == 0 ? 900 : -4000);
    const ops::FilteredLReluOptions options = options_for({40, 40, 130, 32, up, 1, {9, 8, 9, 8}});
    const auto call = [&] { return ops::filtered_lrelu(x, options); };
    EXPECT_LT(relative_error(call(), by_decomposition(call)), 5e-3) << up;
  }
}

TEST_P(TensorCore, SmallCasesOnToPixels) {
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const int64_t channels = std::array{32, 64, 45}.at(trial % 3), colours = 1 + trial % 4;
    const LayerShape k{2, draw.between(9, 60), draw.between(9, 150), channels, 2, trial == 11 ? 2 : 1, {9, 8, 9, 8}};
    const at::Tensor x = draw.channels_last({k.batch, 64, k.height, k.width}, device(), at::kHalf);
    const auto mix =
        trial % 2 == 0 ? std::optional(draw.normal({64, 64, 1, 1}, device(), at::kHalf).div_(8)) : std::nullopt;
    const at::Tensor scales = draw.normal({2, k.batch, channels}, device()).mul(0.3).add(1);
    const ops::FilteredLReluOptions options = options_for(k);
    const ops::PixelsOptions to_rgb{draw.normal({colours, (channels + 7) / 8 * 8}, device()).div(8),
                                    draw.normal({2, colours}, device()).mul(0.2).add(1),
                                    draw.normal({colours}, device()), 256, 0.25};
    x[1][3][5][5].fill_(trial % 4 == 1 ? NAN : 0);
    const auto call = [&] { return ops::filtered_pixels(x, scales[0], scales[1], options, to_rgb, mix); };
    const ops::Pixels actual = call(), expected = by_decomposition(call);
    const int64_t sound = trial % 4 == 1 ? 1 : 2;
    EXPECT_LE(actual.bytes.to(at::kInt).sub(expected.bytes).slice(0, 0, sound).abs().max().item<int>(), 1);
    EXPECT_GT(expected.bytes[0].to(at::kFloat).std().item<double>(), 1);
    EXPECT_FALSE(actual.spoiled[0].item<bool>());
    EXPECT_EQ(actual.spoiled[1].item<bool>(), sound == 1);
  }
}

TEST_P(TensorCore, SmallCasesWithAMix) {
  for (const int64_t depth : {64, 112, 40}) {
    for (const LayerShape& k :
         {LayerShape{2, 43, 86, 64, 2, 1, {11, 10, 11, 10}}, LayerShape{1, 21, 9, 45, 2, 1, {-2, 90, 40, -3}}}) {
      const at::Tensor x = draw.channels_last({k.batch, depth, k.height, k.width}, device(), at::kHalf);
      const at::Tensor mix = draw.normal({64, depth, 1, 1}, device(), at::kHalf).div_(8);
      const at::Tensor scales = draw.normal({2, k.batch, k.channels}, device()).mul(0.3).add(1);
      const ops::FilteredLReluOptions options = options_for(k);
      const auto call = [&] { return ops::modulated_filtered_lrelu(x, scales[0], scales[1], 72, options, mix); };
      EXPECT_LT(relative_error(call(), by_decomposition(call)), 5e-3) << depth;
    }
  }
}

TEST_P(TensorCore, ClampAndSlopes) {
  check({1, 45, 33, 64, 2, 1, {9, 8, 9, 8}, 900});
  check({1, 27, 33, 64, 4, 1, {-6, -9, -6, -9}, 900});
  for (const double slope : {0.0, 1.0, 1.5}) check({1, 35, 64, 32, 2, 1, {9, 8, 9, 8}, 1, slope});
}

TEST_P(TensorCore, AnOverflowShowsThroughTheClamp) {
  const at::Tensor x = draw.channels_last({2, 32, 20, 20}, device(), at::kHalf);
  x[1][5][10][10].fill_(1000);
  const at::Tensor scale = draw.normal({2, 32}, device()).fill_(100);
  const at::Tensor y =
      ops::modulated_filtered_lrelu(x, scale, scale.div(100), 32, options_for({2, 20, 20, 32, 2, 1, {9, 8, 9, 8}}));
  EXPECT_TRUE(y[0].isfinite().all().item<bool>());
  EXPECT_TRUE(y[1][5].isnan().any().item<bool>());
}

INSTANTIATE_TEST_SUITE_P(, TensorCore, testing::Values("best", "lockstep"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace gan::test
