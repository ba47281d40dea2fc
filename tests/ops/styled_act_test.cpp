// StyleGAN2's passes. The goldens of tests/pipelines hold their decompositions to the original.
#include "ops/styled_act.h"

#include "ops/styled_conv.h"
#include "tests/ops/support.h"

namespace gan::test {
namespace {

class StyledAct : public OnDevice {
 protected:
  /// Mostly what the kernels take.
  at::Tensor any_map(int trial, int64_t crop) {
    const at::ScalarType type = trial % 2 == 0 ? at::kHalf : at::kFloat;
    const int64_t channels = std::array{8, 24, 32, 72, 512, 520, 5, 16, 48, 16, 48}.at(trial % 11);
    const int64_t side = channels < 100 ? 150 : 20;
    const std::vector shape{draw_.between(1, 3), channels, draw_.between(1, side) + crop,
                            draw_.between(1, side) + crop};
    return trial % 5 == 4 ? draw_.any_layout(shape, device(), type) : draw_.channels_last(shape, device(), type);
  }

  at::Tensor rows(int64_t count, int64_t size) { return draw_.normal({count, size + 1}, device()).narrow(1, 1, size); }

  std::optional<at::Tensor> any_style(const at::Tensor& x) {
    return draw_.between(0, 3) == 0 ? std::nullopt : std::optional(rows(x.size(0), x.size(1)));
  }

  ops::StyledActivation any_activation(const at::Tensor& x, int64_t crop) {
    ops::StyledActivation a{rows(x.size(0), x.size(1)), rows(1, x.size(1))[0]};
    if (draw_.coin())
      a.noise = draw_.any_layout({x.size(0), 1, x.size(2) - crop, x.size(3) - crop}, device(), at::kFloat);
    a.act = std::array{"lrelu", "lrelu", "lrelu", "relu", "linear", "tanh"}.at(draw_.between(0, 5));
    a.gain = 1.3;
    if (draw_.coin()) a.clamp = 4;
    return a;
  }

  std::optional<ops::StyledRgb> any_rgb(const at::Tensor& x) {
    const int64_t colours = draw_.between(0, 4);
    std::optional<ops::StyledRgb> rgb;
    if (colours > 0) {
      rgb = {rows(colours, x.size(1)).div(std::sqrt(x.size(1))), rows(x.size(0), x.size(1)), rows(x.size(0), colours),
             rows(1, colours)[0]};
      if (draw_.coin()) rgb->clamp = 3;
      if (draw_.coin()) rgb->base = draw_.any_layout({x.size(0), colours, x.size(2), x.size(3)}, device(), at::kFloat);
    }
    return rgb;
  }

  /// Mostly what one kernel takes: a thin float16 map, with sides from one pixel to several strips.
  at::Tensor thin_map(int trial, int64_t channels) {
    const int64_t side = on_cpu() || trial % 2 == 0 ? 9 : 170;
    const std::vector shape{draw_.between(1, 3), channels, draw_.between(1, side), draw_.between(1, side)};
    return draw_.channels_last(shape, device(), on_cpu() ? at::kFloat : at::kHalf);
  }

  at::Tensor kernel_for(const at::Tensor& x, int64_t first, int64_t second) {
    return draw_.any_layout({first, second, 3, 3}, device(), x.scalar_type()).div(3 * std::sqrt(x.size(1)));
  }

  /// One such value must spoil every result of its own sample, and none of the other's.
  void expect_nan_after_the_clamp(at::ScalarType type, int64_t channels, float value) {
    const at::Tensor x = draw_.channels_last({2, channels, 5, 5}, device(), type);
    x[1][2][3][3].fill_(value);
    const ops::StyledActivation activation{
        .demodulation = rows(2, channels), .bias = rows(1, channels)[0], .clamp = 256};
    const ops::StyledRgb rgb{rows(3, channels), rows(2, channels), rows(2, 3), rows(1, 3)[0], 256};
    const ops::Styled styled = ops::styled_act(x, activation, rows(2, channels), rgb);
    for (const at::Tensor& y : {styled.map, styled.image, ops::blur_styled_act(x, draw_.normal({4}), activation, {})}) {
      EXPECT_TRUE(y[0].isfinite().all().item<bool>());
      EXPECT_TRUE(y[1].isnan().any().item<bool>());
    }
  }

  int trials() const { return on_cpu() ? 44 : 110; }

  Draw draw_{7};
};

TEST_P(StyledAct, WithTheBlurMatchesItsDecomposition) {
  for (int trial = 0; trial < trials(); ++trial) {
    const at::Tensor x = any_map(trial, 1);
    const at::Tensor f = draw_.normal({trial % 9 == 8 ? 5 : 4}).div(3);
    const ops::StyledActivation activation = any_activation(x, 1);
    const std::optional<at::Tensor> style = any_style(x);
    const auto call = [&] { return ops::blur_styled_act(x, f, activation, style); };
    EXPECT_LE(relative_error(call(), by_decomposition(call)), tolerance_of(x.scalar_type())) << trial;
  }
}

TEST_P(StyledAct, WithRgbMatchesItsDecomposition) {
  for (int trial = 0; trial < trials(); ++trial) {
    SCOPED_TRACE(trial);
    const at::Tensor x = any_map(trial, 0);
    const ops::StyledActivation activation = any_activation(x, 0);
    const std::optional<at::Tensor> style = any_style(x);
    const std::optional<ops::StyledRgb> rgb = any_rgb(x);
    const auto call = [&] { return ops::styled_act(x, activation, style, rgb); };
    const ops::Styled actual = call();
    const ops::Styled expected = by_decomposition(call);
    ASSERT_EQ(actual.map.size(1), style ? x.size(1) : 0);
    ASSERT_EQ(actual.image.size(1), rgb ? rgb->bias.size(0) : 0);
    EXPECT_LE(style ? relative_error(actual.map, expected.map) : 0, tolerance_of(x.scalar_type()));
    EXPECT_LE(rgb ? relative_error(actual.image, expected.image) : 0, tolerance_of(at::kFloat));
  }
}

TEST_P(StyledAct, AfterATransposedConvolutionMatchesItsDecomposition) {
  for (int trial = 0; trial < trials() / 3; ++trial) {
    const at::Tensor x = thin_map(trial, std::array{64, 128, 64, 128, 48}.at(trial % 5));
    const at::Tensor weight = kernel_for(x, x.size(1), trial % 3 == 0 ? 64 : 32);
    const at::Tensor f = draw_.normal({4}).div(3);
    const at::Tensor like = x.new_empty({x.size(0), weight.size(1), 2 * x.size(2), 2 * x.size(3)});
    const ops::StyledActivation activation = any_activation(like, 0);
    const std::optional<at::Tensor> style = any_style(like);
    const at::Tensor exact = by_decomposition(
        [&] { return ops::up_conv_styled_act(x.to(at::kDouble), weight.to(at::kDouble), f, activation, style); });
    EXPECT_LE(relative_error(ops::up_conv_styled_act(x, weight, f, activation, style), exact), 3e-3) << trial;
  }
}

TEST_P(StyledAct, AfterAConvolutionMatchesItsDecomposition) {
  for (int trial = 0; trial < trials() / 3; ++trial) {
    SCOPED_TRACE(trial);
    const at::Tensor x = thin_map(trial, std::array{32, 64, 32, 64, 48}.at(trial % 5));
    const at::Tensor weight = kernel_for(x, x.size(1), x.size(1));
    const ops::StyledActivation activation = any_activation(x, 0);
    const std::optional<at::Tensor> style = any_style(x);
    const std::optional<ops::StyledRgb> rgb = any_rgb(x);
    const ops::Styled actual = ops::conv_styled_act(x, weight, activation, style, rgb);
    const ops::Styled exact = by_decomposition(
        [&] { return ops::conv_styled_act(x.to(at::kDouble), weight.to(at::kDouble), activation, style, rgb); });
    ASSERT_EQ(actual.map.sizes(), exact.map.sizes());
    ASSERT_EQ(actual.image.sizes(), exact.image.sizes());
    EXPECT_LE(style ? relative_error(actual.map, exact.map) : 0, 3e-3);
    EXPECT_LE(rgb ? relative_error(actual.image, exact.image) : 0, 3e-3);
  }
}

TEST_P(StyledAct, AnOverflowShowsThroughAConvolutionAndTheClamp) {
  for (const int64_t channels : {32, 64}) {
    const at::Tensor x = draw_.channels_last({2, channels, 5, 5}, device(), at::kHalf);
    x[1][2][3][3].fill_(INFINITY);
    const at::Tensor weight = kernel_for(x, channels, channels);
    const ops::StyledActivation activation{
        .demodulation = rows(2, channels), .bias = rows(1, channels)[0], .clamp = 256};
    const ops::StyledRgb rgb{rows(3, channels), rows(2, channels), rows(2, 3), rows(1, 3)[0], 256};
    const ops::Styled styled = ops::conv_styled_act(x, weight, activation, rows(2, channels), rgb);
    for (const at::Tensor& y :
         {styled.map, styled.image, ops::up_conv_styled_act(x, weight, draw_.normal({4}), activation, {})}) {
      EXPECT_TRUE(y[0].isfinite().all().item<bool>());
      EXPECT_TRUE(y[1].isnan().any().item<bool>());
    }
  }
}

TEST_P(StyledAct, AClampDoesNotHideAnOverflow) { expect_nan_after_the_clamp(at::kHalf, 8, INFINITY); }

TEST_P(StyledAct, AClampDoesNotHideANanInFloat32) { expect_nan_after_the_clamp(at::kFloat, 16, NAN); }
GAN_ON_EACH_DEVICE(StyledAct);

TEST(StyledActContract, ABrokenOneNamesTheArgument) {
  Draw draw(3);
  const at::Tensor x = draw.normal({1, 4, 3, 3});
  const at::Tensor row = draw.normal({1, 4});
  EXPECT_THAT([&] { ops::styled_act(x, {x, row[0]}, {}, {}); }, Refuses("demodulation must have shape [1, 4]"));
  EXPECT_THAT([&] { ops::blur_styled_act(x, row[0], {row, row[0], x}, {}); },
              Refuses("noise must have shape [1, 1, 2, 2]"));
  EXPECT_THAT([&] { ops::blur_styled_act(x, row, {row, row[0]}, {}); }, Refuses("f must be square"));
  EXPECT_THAT([&] { ops::styled_act(x, {row, row[0]}, {}, ops::StyledRgb{x, x, x, x}); }, Refuses("1 to 4 colours"));
  EXPECT_THAT([&] { ops::conv_styled_act(x, draw.normal({2, 4, 3, 3}), {row, row[0]}, {}, {}); },
              Refuses("demodulation must have shape [1, 2]"));
  EXPECT_THAT([&] { ops::up_conv_styled_act(x, draw.normal({4, 4, 2, 2}), row[0], {row, row[0]}, {}); },
              Refuses("must be 3x3"));
}

}  // namespace
}  // namespace gan::test
