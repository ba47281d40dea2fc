// The fused first gradients that a projector runs, against autograd through the decompositions.
#include <ATen/Context.h>
#include <ATen/ops/full.h>
#include <ATen/ops/tensor.h>
#include <torch/csrc/autograd/autograd.h>

#include "ops/conv2d.h"
#include "ops/modulation.h"
#include "ops/seeded_noise.h"
#include "ops/split_conv.h"
#include "ops/styled_act.h"
#include "ops/unit_distance.h"
#include "tests/ops/derivatives.h"

namespace gan::test {
namespace {

using Inputs = std::vector<at::Tensor>;
using Function = std::function<Inputs(const Inputs&)>;

class GradientRules : public OnDevice {
 protected:
  GradientRules() { at::globalContext().setAllowTF32CuDNN(false); }

  static std::vector<at::ScalarType> types() {
    return on_cpu() ? std::vector{at::kFloat} : std::vector{at::kFloat, at::kHalf};
  }

  at::Tensor normal(at::IntArrayRef shape) { return draw_.normal(shape, device()); }
  at::Tensor scales(at::IntArrayRef shape) { return normal(shape).mul(0.3).add(1); }
  at::Tensor map(at::IntArrayRef shape, at::ScalarType type) { return draw_.channels_last(shape, device(), type); }

  /// The first `variables` inputs take gradients. The decomposition runs in float32. With `twice`, the gradients are
  /// differentiated again.
  void expect_as_decomposed(const Function& function, const Inputs& given, size_t variables, double tolerance,
                            bool twice = false) {
    const auto gradients_of = [&](bool decomposed) {
      const ops::ReferenceScope scope(decomposed);
      Draw weights(9);
      const auto weighted = [&](const Inputs& results) {
        at::Tensor sum = given[0].new_zeros({}, at::kFloat);
        for (const at::Tensor& y : results)
          sum = sum.add(y.mul(weights.normal(y.sizes(), device(), at::kHalf).abs()).sum(at::kFloat));
        return sum;
      };
      Inputs inputs;
      for (const at::Tensor& input : given)
        inputs.push_back(
            input.detach().to(decomposed ? at::kFloat : input.scalar_type()).requires_grad_(inputs.size() < variables));
      const Inputs wanted(inputs.begin(), inputs.begin() + static_cast<int64_t>(variables));
      const Inputs first = torch::autograd::grad({weighted(function(inputs))}, wanted, {}, twice, twice);
      return twice ? torch::autograd::grad({weighted(first)}, wanted) : first;
    };
    const Inputs actual = gradients_of(false), expected = gradients_of(true);
    for (size_t i = 0; i < variables; ++i) {
      EXPECT_LE(actual[i].sub(expected[i]).norm().div(expected[i].norm()).item<double>(), tolerance)
          << "input " << i << " of " << given[0].sizes() << given[0].scalar_type();
    }
  }

  Draw draw_{21};
};

TEST_P(GradientRules, OfTheModulatedFilter) {
  for (const at::ScalarType type : types()) {
    for (const auto& [channels, in, out, up] : {std::tuple<int64_t, int64_t, int64_t, int64_t>(51, 64, 56, 2),
                                                {81, 88, 96, 4},
                                                {5, 7, 6, 2},
                                                {515, 528, 520, 2}}) {
      const ops::FilteredLReluOptions options{.fu = at::full({6 * up}, 1.0 / (6 * up)),
                                              .fd = at::full({12}, 1.0 / 12),
                                              .up = up,
                                              .down = 2,
                                              .padding = {9, 8, 9, 8},
                                              .clamp = 1.5};
      const Function filter = [&, out_channels = out](const Inputs& t) -> Inputs {
        ops::FilteredLReluOptions with_bias = options;
        with_bias.b = t[3];
        return {ops::modulated_filtered_lrelu(t[0], t[1], t[2], out_channels, with_bias)};
      };
      const Inputs inputs{map({2, in, 13, 19}, type).mul(3), scales({2, channels}), normal({2, channels}),
                          normal({channels}).to(type)};
      expect_as_decomposed(filter, inputs, 3, type == at::kHalf ? 4e-2 : 2e-3);
      if (channels == 5 && type == at::kFloat) expect_as_decomposed(filter, inputs, 3, 2e-3, /*twice=*/true);
    }
  }
}

TEST_P(GradientRules, OfStyledActWithAnyOfItsResults) {
  for (const at::ScalarType type : types()) {
    const double tolerance = type == at::kHalf ? 2e-3 : 2e-4;
    for (const auto& [channels, colours] :
         {std::pair<int64_t, int64_t>(8, 1), {24, 3}, {32, 4}, {5, 2}, {328, 3}, {1024, 3}}) {
      const Inputs inputs{map({2, channels, 23, 19}, type),
                          scales({2, channels}),
                          normal({2, 1, 23, 19}),
                          normal({2, channels}),
                          normal({2, channels}),
                          scales({2, colours}),
                          normal({2, colours, 23, 19}),
                          normal({channels}),
                          normal({colours, channels}).div(std::sqrt(channels)),
                          normal({colours})};
      const auto activation = [](const Inputs& t) { return ops::StyledActivation{t[1], t[7], t[2], "lrelu", 1.4, 2}; };
      const Function both = [&](const Inputs& t) -> Inputs {
        const auto [next, image] =
            ops::styled_act(t[0], activation(t), t[3], ops::StyledRgb{t[8], t[4], t[5], t[9], 2, t[6]});
        return {next, image};
      };
      expect_as_decomposed(both, inputs, 7, tolerance);
      if (channels == 24 && type == at::kFloat) expect_as_decomposed(both, inputs, 6, tolerance, /*twice=*/true);
      expect_as_decomposed(
          [&](const Inputs& t) -> Inputs { return {ops::styled_act(t[0], activation(t), t[3], std::nullopt).map}; },
          inputs, 4, tolerance);
      expect_as_decomposed(
          [](const Inputs& t) -> Inputs {
            return {
                ops::styled_act(t[0], {t[1], t[7], {}, "linear"}, {}, ops::StyledRgb{t[8], t[4], t[5], t[9]}).image};
          },
          inputs, 2, tolerance);
    }
  }
}

TEST_P(GradientRules, OfTheBlurredPass) {
  const at::Tensor blur = at::tensor({0.125F, 0.375F, 0.375F, 0.125F});
  for (const at::ScalarType type : types()) {
    expect_as_decomposed(
        [&](const Inputs& t) -> Inputs { return {ops::blur_styled_act(t[0], blur, {t[1], t[4], t[2]}, t[3])}; },
        {map({2, 40, 23, 19}, type), scales({2, 40}), normal({2, 1, 22, 18}), normal({2, 40}), normal({40})}, 4,
        type == at::kHalf ? 2e-2 : 2e-4);
  }
}

TEST_P(GradientRules, OfTheConvolutions) {
  for (const at::ScalarType type : types()) {
    const double tolerance = type == at::kHalf ? 2e-3 : 1e-4;
    for (const auto& [in, out, side, padding] : {std::tuple<int64_t, int64_t, int64_t, int64_t>(8, 64, 3, 1),
                                                 {64, 32, 3, 2},
                                                 {88, 56, 3, 0},
                                                 {160, 192, 3, 2},
                                                 {40, 24, 1, 0},
                                                 {3, 5, 3, 3}}) {
      const Inputs inputs{map({2, in, 21, 37}, type), map({out, in, side, side}, type).mul(0.1)};
      const Function convolution = [zeros = padding](const Inputs& t) -> Inputs {
        return {ops::split_conv2d(t[0], t[1], zeros)};
      };
      expect_as_decomposed(convolution, inputs, 1, tolerance);
      const Function squared = [&](const Inputs& t) -> Inputs { return {convolution(t)[0].square()}; };
      if (in == 8 && type == at::kFloat) expect_as_decomposed(squared, inputs, 1, tolerance, /*twice=*/true);
    }
    expect_as_decomposed([](const Inputs& t) -> Inputs { return {ops::split_conv_transpose2d(t[0], t[1])}; },
                         {map({2, 40, 11, 13}, type), map({40, 24, 3, 3}, type).mul(0.1)}, 1, tolerance);
  }
}

TEST_P(GradientRules, OfModulation) {
  ops::ModulationTables tables;
  const std::vector<int64_t> widths{1100, 70, 513, 3};
  for (size_t i = 0; i < 34; ++i) {  // more than one launch takes
    const int64_t in = i < widths.size() ? widths[i] : 9;
    tables.weights.push_back(normal({in, 37}).mul(0.2));
    tables.biases.push_back(scales({in}));
    if (i > 0) tables.energies.push_back(normal({in, tables.weights[i - 1].size(0)}).abs());
    tables.gains.push_back(0.5 + 0.1 * static_cast<double>(i));
  }
  const Function modulation = [&](const Inputs& t) -> Inputs {
    const auto [styles, demodulations] = ops::modulation(t[0], tables);
    return {styles, demodulations};
  };
  expect_as_decomposed(modulation, {normal({3, 34, 37})}, 1, 1e-4);
  expect_as_decomposed(modulation, {normal({3, 34, 37})}, 1, 1e-4, /*twice=*/true);
}

TEST_P(GradientRules, OfUnitDistanceWhichIsZeroAtAPixelOfZeros) {
  for (const at::ScalarType type : types()) {
    for (const int64_t channels : {5, 8, 72, 512}) {
      const Inputs inputs{map({3, channels, 13, 21}, type).relu(),
                          ops::unit_pixels(map({3, channels, 13, 21}, at::kFloat).relu()), normal({channels}).abs()};
      inputs[0].select(3, 4).zero_();
      const Function distance = [](const Inputs& t) -> Inputs {
        return {ops::unit_distance(t[0], t[1], t[2]).mul(1024)};
      };
      EXPECT_LE(relative_error(distance(inputs)[0], by_decomposition([&] { return distance(inputs)[0]; })), 1e-5);
      expect_as_decomposed(distance, inputs, 1, type == at::kHalf ? 1e-3 : 1e-5);
      distance({inputs[0].requires_grad_(), inputs[1], inputs[2]})[0].sum().backward();
      EXPECT_EQ(inputs[0].grad().select(3, 4).count_nonzero().item<int64_t>(), 0);
    }
  }
  EXPECT_THAT([&] { ops::unit_distance(normal({1, 8, 2, 2}), normal({1, 8, 2, 3}), normal({8})); }, Refuses("other"));
}

TEST_P(GradientRules, SeededNoiseIsTheSameOnEveryDevice) {
  const at::Tensor seeds = at::tensor({int64_t{0}, int64_t{7}, int64_t{UINT32_MAX}});
  const at::Tensor expected = by_decomposition([&] { return ops::seeded_noise(seeds, 5, 301, 77); });
  EXPECT_LE(relative_error(ops::seeded_noise(seeds.to(device()), 5, 301, 77), expected), 1e-5);
}
GAN_ON_EACH_DEVICE(GradientRules);

}  // namespace
}  // namespace gan::test
