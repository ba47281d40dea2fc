// bias_act, upfirdn2d and filtered_lrelu against their decompositions, and their contracts.
#include <ATen/ops/cat.h>
#include <ATen/ops/full.h>
#include <ATen/ops/logspace.h>
#include <ATen/ops/ones.h>

#include "ops/bias_act.h"
#include "ops/filtered_lrelu.h"
#include "ops/upfirdn2d.h"
#include "tests/ops/support.h"

namespace gan::test {
namespace {

class Fused : public OnDevice {
 protected:
  template <typename Call>
  static void expect_as_decomposed(const Call& call) {
    const at::Tensor y = call();
    const at::Tensor expected = by_decomposition(call);
    EXPECT_EQ(y.options().dtype(), expected.options().dtype());
    EXPECT_LE(relative_error(y, expected), tolerance_of(y.scalar_type()));
  }

  Draw draw{1};
};

TEST_P(Fused, BiasActOverShapesTypesAndLayouts) {
  for (int trial = 0; trial < 180; ++trial) {
    SCOPED_TRACE(trial);
    const auto side = [&] { return draw.coin() ? 8 * draw.between(1, 2) : draw.between(1, 9); };
    const at::ScalarType type = kFloatingTypes.at(trial % 4);
    const at::Tensor x = draw.any_layout({draw.between(1, 3), side(), side(), side()}, device(), type);
    const ops::BiasActOptions options{.dim = draw.coin() ? 1 : draw.between(-4, 3),
                                      .act = kActivations.at(trial % 9),
                                      .alpha = 0.3,
                                      .clamp = draw.coin() ? std::optional(1.5) : std::nullopt};
    const auto b = trial % 7 == 0 ? std::nullopt : std::optional(draw.normal({x.size(options.dim)}, device(), type));
    expect_as_decomposed([&] { return ops::bias_act(x, b, options); });
    if (x.is_non_overlapping_and_dense()) {
      EXPECT_EQ(ops::bias_act(x, b, options).strides(), x.strides());
    }
  }
}

TEST_P(Fused, BiasActKeepsThePrecisionOfSmallValues) {
  const at::Tensor magnitudes = at::logspace(-3.5, 0.7, 2000, 10, device());
  for (const at::ScalarType type : {at::kHalf, at::kBFloat16, at::kFloat}) {
    const at::Tensor x = at::cat({magnitudes, magnitudes.neg()}).to(type);
    for (const char* act : {"tanh", "sigmoid", "elu", "selu", "softplus", "swish"}) {
      const at::Tensor exact = by_decomposition([&] { return ops::bias_act(x.to(at::kDouble), {}, {.act = act}); });
      const at::Tensor ratio = ops::bias_act(x, std::nullopt, {.act = act}).div(exact);
      EXPECT_LE(ratio.sub(1).abs().max().item<double>(), 0.6 * tolerance_of(type)) << act << " " << type;
    }
  }
}

TEST_P(Fused, BiasActTakesLargeValuesAndKeepsNaN) {
  for (const at::ScalarType type : {at::kBFloat16, at::kFloat}) {
    const at::Tensor large = at::full({2}, 1e30, device()).to(type);
    large[1].neg_();
    for (const char* act : kActivations) {
      SCOPED_TRACE(act);
      expect_as_decomposed([&] { return ops::bias_act(large, std::nullopt, {.act = act}); });
      const at::Tensor nan = at::full({}, std::nan(""), large.options());
      EXPECT_TRUE(ops::bias_act(nan, std::nullopt, {.act = act, .clamp = 1}).isnan().item<bool>());
    }
  }
}

TEST_P(Fused, Upfirdn2dOverFactorsFiltersAndLayouts) {
  for (int trial = 0; trial < 80; ++trial) {
    SCOPED_TRACE(trial);
    const at::Tensor x =
        draw.any_layout({draw.between(1, 2), draw.between(1, 9), draw.between(1, 20), draw.between(1, 40)}, device(),
                        kFloatingTypes.at(trial % 4));
    const auto f = draw.any_filter(device());
    ops::Upfirdn2dOptions options{.up = {draw.between(1, 4), draw.between(1, 4)},
                                  .down = {draw.between(1, 4), draw.between(1, 4)},
                                  .flip_filter = draw.coin(),
                                  .gain = 1.7};
    options.padding = draw.any_padding(x.size(3) * options.up[0], x.size(2) * options.up[1], 13);
    expect_as_decomposed([&] { return ops::upfirdn2d(x, f, options); });
  }
}

TEST_P(Fused, FilteredLReluOverFactorsFiltersAndLayouts) {
  for (int trial = 0; trial < 120; ++trial) {
    SCOPED_TRACE(trial);
    const at::ScalarType type = kFloatingTypes.at(trial % 4);
    const int64_t n = draw.between(1, 2), channels = draw.between(1, 9);
    const bool modulated = trial % 3 == 0;
    const at::Tensor x = draw.any_layout(
        {n, channels + (modulated ? draw.between(0, 3) : 0), draw.between(1, 25), draw.between(1, 45)}, device(), type);
    ops::FilteredLReluOptions options{.fu = draw.any_filter(device()),
                                      .fd = draw.any_filter(device()),
                                      .up = draw.between(1, 4),
                                      .down = draw.between(1, 4),
                                      .slope = 0.5 * draw.between(0, 3),
                                      .flip_filter = draw.coin()};
    options.padding = draw.any_padding(x.size(3) * options.up, x.size(2) * options.up, 25);
    if (draw.coin()) options.b = draw.normal({channels}, device(), type);
    if (draw.coin()) options.clamp = 4.0 * options.up * options.up;
    const at::Tensor scales = draw.normal({2, n, channels + 2}, device()).narrow(2, 1, channels);
    const int64_t out_channels = channels + draw.between(0, 6);
    std::optional<at::Tensor> mix;
    if (type == at::kDouble && draw.coin()) mix = draw.normal({channels + 1, x.size(1), 1, 1}, device(), type);
    expect_as_decomposed([&] {
      return modulated ? ops::modulated_filtered_lrelu(x, scales[0], scales[1], out_channels, options, mix)
                       : ops::filtered_lrelu(x, options);
    });
  }
}

TEST_P(Fused, FilteredLReluWithFiltersTooLargeForATile) {
  const at::Tensor x = draw.normal({1, 2, 9, 11}, device());
  for (const int64_t taps : {40, 75}) {
    const ops::FilteredLReluOptions options{
        .fu = draw.normal({20, 17}), .fd = draw.normal({taps}), .up = 3, .down = 2, .padding = {40, 41, 42, 43}};
    expect_as_decomposed([&] { return ops::filtered_lrelu(x, options); });
  }
}

TEST_P(Fused, AutocastLowersNoPrecision) {
  const at::Tensor x = draw.normal({1, 2, 9, 11}, device());
  const at::Tensor f = draw.normal({4});
  const c10::impl::ForceDispatchKeyGuard autocast(
      c10::impl::tls_local_dispatch_key_set().included_,
      c10::impl::tls_local_dispatch_key_set().excluded_ - c10::autocast_dispatch_keyset);
  ASSERT_NE(x[0][0].mm(x[0][0].t()).scalar_type(), at::kFloat);
  expect_as_decomposed([&] { return ops::filtered_lrelu(x, {.fu = f, .fd = f, .up = 2}); });
}

TEST_P(Fused, EmptyTensors) {
  const at::Tensor none = at::ones({0, 3, 8, 8}, device());
  EXPECT_EQ(ops::bias_act(none, at::ones({3}, device())).sizes(), none.sizes());
  EXPECT_THAT(ops::upfirdn2d(none, std::nullopt, {.up = {2, 3}}).sizes().vec(), testing::ElementsAre(0, 3, 24, 16));
  EXPECT_THAT(ops::filtered_lrelu(none, {.down = 2}).sizes().vec(), testing::ElementsAre(0, 3, 4, 4));
  const at::Tensor only_padding = ops::filtered_lrelu(at::ones({1, 1, 0, 2}, device()), {.padding = {0, 0, 1, 1}});
  EXPECT_TRUE(only_padding.equal(at::full({1, 1, 2, 2}, 0.0, device())));
}
GAN_ON_EACH_DEVICE(Fused);

TEST(Contract, ABrokenOneNamesTheArgumentAndItsValue) {
  const at::Tensor x = at::ones({1, 2, 4, 4});
  for (const bool reference : {false, true}) {
    const ops::ReferenceScope scope(reference);
    EXPECT_THAT([&] { ops::bias_act(x.to(at::kInt), std::nullopt); }, Refuses("x must be", "Int"));
    EXPECT_THAT([&] { ops::bias_act(x, at::ones({3})); }, Refuses("b must have shape [2]", "[3]"));
    EXPECT_THAT([&] { ops::bias_act(x, at::ones({2}, at::kDouble)); }, Refuses("b must be Float", "Double"));
    EXPECT_THAT([&] { ops::bias_act(x, at::ones({2}), {.dim = 4}); }, Refuses("dim is 4"));
    EXPECT_THAT([&] { ops::bias_act(x, std::nullopt, {.act = "gelu"}); }, Refuses("act must be", "'gelu'"));
    EXPECT_THAT([&] { ops::bias_act(x, std::nullopt, {.clamp = -1}); }, Refuses("clamp", "-1"));
    EXPECT_THAT([&] { ops::upfirdn2d(x[0], std::nullopt); }, Refuses("[N,C,H,W]", "[2, 4, 4]"));
    EXPECT_THAT([&] { ops::upfirdn2d(x, at::ones({2, 2, 2})); }, Refuses("f must be", "[2, 2, 2]"));
    EXPECT_THAT([&] { ops::upfirdn2d(x, at::ones({2}, at::kHalf)); }, Refuses("f must be float32", "Half"));
    EXPECT_THAT([&] { ops::upfirdn2d(x, at::ones({5})); }, Refuses("4 pixels", "5 taps"));
    EXPECT_THAT([&] { ops::upfirdn2d(x, std::nullopt, {.up = {0, 1}}); }, Refuses("up must be", "is 0"));
    EXPECT_THAT([&] { ops::filtered_lrelu(x, {.down = -2}); }, Refuses("down must be", "is -2"));
    EXPECT_THAT([&] { ops::filtered_lrelu(x, {.gain = 0}); }, Refuses("gain must be above 0"));
    EXPECT_THAT([&] { ops::filtered_lrelu(x, {.slope = -0.5}); }, Refuses("slope", "-0.5"));
    const at::Tensor scale = at::ones({1, 2});
    EXPECT_THAT([&] { ops::modulated_filtered_lrelu(x, at::ones({1, 3}), scale, 3, {}); },
                Refuses("in_scale", "[1, 3]"));
    EXPECT_THAT([&] { ops::modulated_filtered_lrelu(x, scale, scale, 1, {}); }, Refuses("out_channels", "is 1"));
  }
}

}  // namespace
}  // namespace gan::test
