// Gradients against those of the decompositions, and what autograd keeps.
#include <ATen/Context.h>
#include <ATen/ops/full.h>
#include <ATen/ops/ones.h>
#include <torch/csrc/autograd/autograd.h>

#include "ops/bias_act.h"
#include "ops/conv2d.h"
#include "ops/filtered_lrelu.h"
#include "ops/fourier_features.h"
#include "ops/fused_act.h"
#include "ops/group_norm.h"
#include "ops/matmul.h"
#include "ops/modulation.h"
#include "ops/styled_act.h"
#include "ops/upfirdn2d.h"
#include "tests/ops/derivatives.h"

namespace gan::test {
namespace {

class Gradients : public OnDevice {
 protected:
  /// The third order adds two rounded results.
  void expect_as_decomposed(const OpCall& call, const at::Tensor& x, const std::optional<at::Tensor>& b) {
    expect_derivatives_as_decomposed(call, x, b, 2 * tolerance_of(x.scalar_type()), draw);
  }

  /// Off the grid of x, so that no sum is 0, where libtorch's elu takes the other side's second derivative.
  at::Tensor bias_for(const at::Tensor& x, int64_t dim) {
    return on_grid(draw.normal({x.size(dim)}, device(), x.scalar_type()), 0.25).add_(0.125);
  }

  static OpCall bias_act_with(const ops::BiasActOptions& options) {
    return [options](const auto& x, const auto& b) { return ops::bias_act(x, b, options); };
  }

  Draw draw{11};
};

TEST_P(Gradients, BiasActOverActivationsTypesAndLayouts) {
  for (int trial = 0; trial < 144; ++trial) {
    SCOPED_TRACE(trial);
    const auto side = [&] { return draw.coin() ? 8 * draw.between(1, 2) : draw.between(2, 9); };
    const at::Tensor x = on_grid(
        draw.any_layout({draw.between(1, 3), side(), side(), side()}, device(), kFloatingTypes.at(trial % 4)), 0.75);
    const ops::BiasActOptions options{.dim = draw.coin() ? 1 : draw.between(-4, 3),
                                      .act = kActivations.at(trial % 9),
                                      .alpha = draw.coin() ? 0.3 : -0.3,
                                      .gain = std::array{1.0, 1.4, -1.4}.at(draw.between(0, 2)),
                                      .clamp = draw.coin() ? std::optional(1.3) : std::nullopt};
    if (trial % 7 == 0) {
      expect_as_decomposed(bias_act_with(options), x.add(0.125), std::nullopt);
    } else {
      expect_as_decomposed(bias_act_with(options), x, bias_for(x, options.dim));
    }
  }
}

TEST_P(Gradients, BiasActAtTheSizesWhereTheKernelSumsTheBias) {
  for (const at::ScalarType type : kFloatingTypes) {
    for (const at::Tensor& x :
         {draw.normal({2, 3, 128, 128}, device(), type), draw.channels_last({3, 64, 9, 11}, device(), type),
          draw.channels_last({1, 2, 70, 71}, device(), type), draw.normal({21, 512}, device(), type),
          draw.normal({20001}, device(), type).slice(0, 1).view({5000, 4}), draw.normal({9000}, device(), type)}) {
      SCOPED_TRACE(c10::str(type, x.sizes()));
      const int64_t dim = std::min<int64_t>(1, x.dim() - 1);
      for (const char* act : {"lrelu", "swish"}) {
        expect_as_decomposed(bias_act_with({.dim = dim, .act = act}), on_grid(x, 0.75), bias_for(x, dim));
      }
    }
  }
}

TEST_P(Gradients, OfBiasActAreFiniteAtLargeValues) {
  const at::Tensor x = at::full({2}, 1e30, device());
  x[1].neg_();
  x.requires_grad_();
  const at::Tensor ones = at::ones({2}, device());
  for (const char* act : kActivations) {
    at::Tensor derivative = ops::bias_act(x, std::nullopt, {.act = act});
    for (int order = 1; order <= 3; ++order) {
      derivative = gradients({derivative}, {ones}, {x})[0];
      EXPECT_TRUE(derivative.isfinite().all().item<bool>()) << act << ", order " << order;
    }
  }
}

TEST_P(Gradients, PassThroughAResultThatOverflowed) {
  for (const std::optional<double> clamp : {std::optional<double>(), std::optional(1e6)}) {
    const at::Tensor x = at::full({1}, 5e4, device()).to(at::kHalf).requires_grad_();
    const at::Tensor y = ops::bias_act(x, std::nullopt, {.act = "lrelu", .clamp = clamp});
    EXPECT_TRUE(gradients({y}, {y}, {x})[0].isinf().item<bool>());
  }
}

TEST_P(Gradients, AreRefusedOnceAFilterHasChanged) {
  const at::Tensor x = draw.normal({1, 2, 5, 5}, device()).requires_grad_();
  const at::Tensor f = draw.normal({2}, device());
  const std::array results{ops::upfirdn2d(x, f), ops::filtered_lrelu(x, {.fu = f}), ops::filtered_lrelu(x, {.fd = f})};
  f.mul_(2);
  for (const at::Tensor& y : results) EXPECT_THAT([&] { y.sum().backward(); }, Refuses("modified by an inplace"));
}

TEST_P(Gradients, TakeAFilterThatWasMadeForInference) {
  const at::Tensor f = [&] {
    const c10::InferenceMode inference;
    return at::full({2}, 3.0, device());
  }();
  const at::Tensor x = at::ones({1, 1, 2, 2}, device()).requires_grad_();
  ops::upfirdn2d(x, f).sum().backward();
  EXPECT_TRUE(x.grad().eq(9).all().item<bool>());
}

TEST_P(Gradients, Upfirdn2dOverFactorsFiltersAndLayouts) {
  for (int trial = 0; trial < 48; ++trial) {
    SCOPED_TRACE(trial);
    const at::Tensor x =
        draw.any_layout({draw.between(1, 2), draw.between(1, 5), draw.between(1, 12), draw.between(1, 20)}, device(),
                        kFloatingTypes.at(trial % 4));
    const auto f = draw.any_filter(device());
    ops::Upfirdn2dOptions options{.up = {draw.between(1, 3), draw.between(1, 3)},
                                  .down = {draw.between(1, 3), draw.between(1, 3)},
                                  .flip_filter = draw.coin(),
                                  .gain = 1.7};
    options.padding = draw.any_padding(x.size(3) * options.up[0], x.size(2) * options.up[1], 13);
    expect_as_decomposed([&](const auto& v, const auto&) { return ops::upfirdn2d(v, beside(v, f), options); }, x, {});
  }
}

TEST_P(Gradients, FilteredLReluOverFactorsFiltersAndLayouts) {
  const auto exact = [](const std::optional<at::Tensor>& f) { return f ? std::optional(on_grid(*f, 0.125)) : f; };
  for (int trial = 0; trial < 64; ++trial) {
    SCOPED_TRACE(trial);
    const at::ScalarType type = kFloatingTypes.at(trial % 4);
    const at::Tensor x =
        on_grid(draw.any_layout({draw.between(1, 2), draw.between(1, 9), draw.between(1, 20), draw.between(1, 25)},
                                device(), type),
                1);
    ops::FilteredLReluOptions options{.fu = exact(draw.any_filter(device())),
                                      .fd = exact(draw.any_filter(device())),
                                      .up = draw.between(1, 4),
                                      .down = draw.between(1, 4),
                                      .gain = 1.5,
                                      .slope = 0.5 * draw.between(0, 3),
                                      .flip_filter = draw.coin()};
    options.padding = draw.any_padding(x.size(3) * options.up, x.size(2) * options.up, 25);
    if (draw.coin()) options.clamp = 1.1 * options.up * options.up;
    std::optional<at::Tensor> b;
    if (trial % 5 != 0) b = on_grid(draw.normal({x.size(1)}, device(), type), 1);
    expect_as_decomposed(filtered_lrelu_with(options), x, b);
  }
}

TEST_P(Gradients, FilteredLReluWithFiltersTooLargeForATile) {
  const ops::FilteredLReluOptions options{.fu = on_grid(draw.normal({5, 4}), 0.125),
                                          .fd = draw.normal({66}),
                                          .up = 3,
                                          .down = 2,
                                          .padding = {28, 27, 29, 30},
                                          .gain = 1};
  expect_as_decomposed(filtered_lrelu_with(options), on_grid(draw.normal({1, 2, 6, 7}, device()), 1), std::nullopt);
}

TEST_P(Gradients, OfEmptyTensorsAreZero) {
  const std::vector<OpCall> calls{
      bias_act_with({.act = "tanh"}), filtered_lrelu_with({.up = 2, .padding = {1, 1, 1, 1}}),
      [](const auto& x, const auto&) { return ops::upfirdn2d(x, std::nullopt, {.padding = {1, 1, 1, 1}}); }};
  for (const OpCall& call : calls) {
    for (const at::Tensor& x : {at::ones({0, 3, 4, 4}, device()), at::ones({2, 3, 0, 4}, device())}) {
      const at::Tensor b = at::ones({3}, device()).requires_grad_();
      const at::Tensor y = call(x.requires_grad_(), b);
      const std::vector<at::Tensor> found = gradients({y}, {y.new_ones(y.sizes())}, {x, b});
      EXPECT_EQ(found[0].sizes(), x.sizes());
      EXPECT_TRUE(found[1].equal(b.new_zeros({3})));
    }
  }
}

// A gradient penalty asks for the second derivative without `allow_unused`, even where it is zero.
TEST_P(Gradients, OfStraightLinesStayConnectedToTheirInput) {
  for (const OpCall& call : {bias_act_with({.act = "lrelu"}), filtered_lrelu_with({.up = 2})}) {
    const at::Tensor x = draw.normal({1, 2, 3, 3}, device()).requires_grad_();
    const at::Tensor dx = torch::autograd::grad({call(x, std::nullopt).sum()}, {x}, {}, true, true)[0];
    EXPECT_EQ(torch::autograd::grad({dx.square().sum()}, {x})[0].count_nonzero().item<int64_t>(), 0);
  }
}

TEST_P(Gradients, ReachTheBiasAloneAndNeverAFilter) {
  const at::Tensor f = draw.normal({3}, device()).requires_grad_();
  const at::Tensor x = draw.normal({1, 2, 9, 9}, device());
  const at::Tensor b = draw.normal({2}, device()).requires_grad_();
  const auto run = [&] {
    const at::Tensor y = ops::upfirdn2d(ops::filtered_lrelu(x, {.fu = f, .fd = f, .b = b}), f);
    return gradients({y}, {y.detach()}, {b, f});
  };
  const std::vector<at::Tensor> fused = run();
  const std::vector<at::Tensor> decomposed = by_decomposition(run);
  EXPECT_LT(relative_error(fused[0], decomposed[0]), 1e-5);
  EXPECT_EQ(fused[1].count_nonzero().item<int64_t>() + decomposed[1].count_nonzero().item<int64_t>(), 0);
}

/// Holds autograd's gradient of each float32 input to a central difference of the operator's own kernel, which runs
/// when no gradient is wanted. The step is along the gradient, so the loss must change by the gradient's length.
void expect_slopes(const std::function<at::Tensor(const std::vector<at::Tensor>&)>& call,
                   std::vector<at::Tensor> inputs, Draw& draw) {
  constexpr double kStep = 2e-3;
  for (at::Tensor& input : inputs) input.requires_grad_();
  const at::Tensor y = call(inputs);
  // Purely random weights could cancel a scale's slope, and leave little but rounding and the leaky ReLU's kinks.
  const at::Tensor weights = draw.normal(y.sizes(), y.device(), at::kDouble).add(y.div(y.std()).detach());
  const std::vector<at::Tensor> slopes = torch::autograd::grad({y.mul(weights).sum()}, inputs);
  for (at::Tensor& input : inputs) input = input.detach();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto length = slopes[i].norm().item<double>();
    const auto loss_at = [&](double move) {
      std::vector<at::Tensor> moved = inputs;
      moved[i] = inputs[i].add(slopes[i], move / length);
      return call(moved).mul(weights).sum().item<double>();
    };
    EXPECT_NEAR((loss_at(kStep) - loss_at(-kStep)) / (2 * kStep * length), 1, 0.01) << "input " << i;
  }
}

TEST_P(Gradients, OfTheOtherOperatorsAgreeWithFiniteDifferencesOfTheirKernels) {
  at::globalContext().setAllowTF32CuDNN(false);
  const auto map = [&](int64_t side) { return draw.channels_last({2, 16, side, side}, device(), at::kFloat); };
  const auto normal = [&](at::IntArrayRef shape) { return draw.normal(shape, device()); };
  const at::Tensor blur = at::full({4}, 0.25);
  using Inputs = const std::vector<at::Tensor>&;

  expect_slopes([](Inputs t) { return ops::conv2d(t[0], t[1], 1); }, {map(6), normal({8, 16, 3, 3})}, draw);
  expect_slopes([](Inputs t) { return ops::mm(t[0], t[1]); }, {normal({5, 7}), normal({7, 3})}, draw);
  expect_slopes([](Inputs t) { return ops::group_norm(t[0], t[1], t[2], {.groups = 4, .silu = true}); },
                {map(5), normal({16}), normal({16})}, draw);
  expect_slopes([&](Inputs t) { return ops::blur_styled_act(t[0], blur, {t[1], t[2], t[3]}, t[4]); },
                {map(7), normal({2, 16}), normal({16}), normal({2, 1, 6, 6}), normal({2, 16})}, draw);
  const auto to_rgb = [](Inputs t) {
    return ops::styled_act(t[0], {t[1], t[2]}, std::nullopt, ops::StyledRgb{t[3], t[4], t[5], t[6]}).image;
  };
  expect_slopes(to_rgb,
                {map(6), normal({2, 16}), normal({16}), normal({3, 16}), normal({2, 16}), normal({2, 3}), normal({3})},
                draw);
  const auto features = [](Inputs t) {
    return ops::fourier_features(t[0], t[1], t[2], t[3], {6, 16, 2, 8, at::kFloat});
  };
  expect_slopes(features, {normal({2, 4}).add(2), normal({2, 3, 3}).mul(0.3), normal({5, 2}), normal({5})}, draw);
  const ops::ModulationTables tables{
      {normal({6, 4}), normal({5, 4})}, {normal({6}), normal({5})}, {normal({5, 6}).abs()}, {1, 2}};
  const auto modulate = [&](Inputs t) {
    const auto [styles, scales] = ops::modulation(t[0], tables);
    return styles.add(scales);
  };
  expect_slopes(modulate, {normal({2, 2, 4})}, draw);
}

TEST_P(Gradients, OfTheModulatedFilterAgreeWithFiniteDifferencesOfItsKernel) {
  at::globalContext().setAllowTF32CuDNN(false);
  const auto normal = [&](at::IntArrayRef shape) { return draw.normal(shape, device()); };
  const at::Tensor taps = draw.normal({12}).mul(0.2);
  for (const bool mixed : {false, true}) {
    const auto call = [&](const std::vector<at::Tensor>& t) {
      const ops::FilteredLReluOptions options{
          .fu = taps, .fd = taps, .b = t[3], .up = 2, .down = 2, .padding = {9, 8, 9, 8}};
      return ops::modulated_filtered_lrelu(t[0], t[1], t[2], 8, options, mixed ? std::optional(t[4]) : std::nullopt);
    };
    std::vector inputs{draw.channels_last({2, 7, 9, 10}, device(), at::kFloat), normal({2, 5}), normal({2, 5}),
                       normal({5})};
    if (mixed) inputs.push_back(normal({6, 7, 1, 1}));
    expect_slopes(call, inputs, draw);
  }
}

TEST_P(Gradients, TrainTheBiasOfFusedLeakyReLU) {
  ops::FusedLeakyReLU layer(2, true, 0.5, 2.0);
  layer->to(device());
  const at::Tensor x = at::ones({3, 2}, at::TensorOptions(device()).dtype(at::kHalf));
  x.select(1, 1).neg_();
  const at::Tensor y = layer(x);
  y.sum().backward();
  const auto pair = [](const at::Tensor& t) { return std::pair(t[0].item<float>(), t[1].item<float>()); };
  EXPECT_EQ(pair(y[0]), std::pair(2.0F, -1.0F));
  EXPECT_EQ(pair(layer->named_parameters()["bias"].grad()), std::pair(6.0F, 3.0F));
  EXPECT_TRUE(ops::FusedLeakyReLU(2, false)->parameters().empty());
}
GAN_ON_EACH_DEVICE(Gradients);

}  // namespace
}  // namespace gan::test
