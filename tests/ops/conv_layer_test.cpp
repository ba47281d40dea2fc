// ConvLayer on every route, against its definition in float64.
#include "ops/conv_layer.h"

#include <ATen/ops/conv2d.h>
#include <ATen/ops/group_norm.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/pad.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/stack.h>

#include "tests/ops/support.h"

namespace gan::test {
namespace {

using ops::Border;

struct Case {
  at::Tensor x, weight;
  ops::ConvGeometry geometry{};
  ops::ConvSteps steps{};

  ops::Features run() const { return ops::ConvLayer(weight, geometry)({x}, steps); }

  at::Tensor by_definition() const {
    const auto wide = [](const at::Tensor& tensor) { return tensor.to(at::kDouble); };
    at::Tensor v = wide(x);
    if (const auto& norm = steps.norm) {
      if (norm->options.input_bias) v = v.add(norm->options.input_bias->view({-1, 1, 1}));
      v = at::group_norm(v.contiguous(), norm->options.groups, wide(norm->weight), wide(norm->bias), norm->options.eps);
      if (norm->options.silu) v = at::silu(v);
    }
    if (geometry.doubled) v = v.repeat_interleave(2, 2).repeat_interleave(2, 3);
    const int64_t after = weight.size(2) / 2;
    const int64_t before = geometry.border == Border::kZerosAfter ? 0 : after;
    v = at::pad(v, {before, after, before, after}, geometry.border == Border::kReflection ? "reflect" : "constant");
    v = at::conv2d(v.contiguous(), wide(weight).contiguous(), {}, geometry.stride, at::IntArrayRef{0}, 1,
                   x.size(1) / weight.size(1));
    if (steps.bias) v = v.add(steps.bias->view({-1, 1, 1}));
    if (steps.slopes) v = v.relu().add(v.clamp_max(0).mul(steps.slopes->view({-1, 1, 1})));
    v = at::leaky_relu(v, steps.slope).mul(steps.gain);
    return !steps.base ? v : steps.base->add(steps.scales_base ? v.mul(*steps.base) : v);
  }
};

class ConvLayers : public OnDevice {
 protected:
  /// `shape` is x's.
  Case any_case(at::IntArrayRef shape, int64_t outputs, int64_t kernel, const ops::ConvGeometry& geometry,
                at::ScalarType type) {
    const auto vector = [&](int64_t size) { return draw_.normal({size}, device(), type); };
    const int64_t inputs = shape[1];
    Case c{draw_.coin() ? draw_.channels_last(shape, device(), type) : draw_.any_layout(shape, device(), type),
           draw_.normal({outputs, inputs, kernel, kernel}, device(), type).div(kernel * std::sqrt(inputs)), geometry};
    if (draw_.coin()) {
      c.steps.norm = {vector(inputs), vector(inputs), {.groups = inputs % 4 == 0 ? 4 : 1, .silu = draw_.coin()}};
      if (draw_.coin()) c.steps.norm->options.input_bias = vector(inputs);
    }
    if (draw_.coin()) c.steps.bias = vector(outputs);
    c.steps.slope = std::array{1.0, 0.2, 0.0}.at(draw_.between(0, 2));
    c.steps.gain = draw_.coin() ? 1 : 0.7;
    c.steps.measure = draw_.coin();
    if (draw_.coin()) {
      c.steps.base = draw_.any_layout(c.by_definition().sizes(), device(), type);
      c.steps.scales_base = draw_.coin();
    }
    return c;
  }

  /// Up to four roundings lie between x and the result.
  static void expect_right(const Case& c) {
    const ops::Features y = c.run();
    EXPECT_LE(relative_error(y.map, c.by_definition()), 2 * tolerance_of(c.x.scalar_type()));
    ASSERT_EQ(y.moments.defined(), c.steps.measure && !on_cpu() && c.x.scalar_type() != at::kDouble);
    if (!y.moments.defined()) return;
    const at::Tensor values = y.map.to(at::kDouble);
    EXPECT_LE(relative_error(y.moments.sum(1), at::stack({values.sum({2, 3}), values.square().sum({2, 3})}, 1)), 1e-5);
  }

  Draw draw_{11};
};

TEST_P(ConvLayers, MatchTheirDefinition) {
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const at::ScalarType type = trial % 10 == 9 ? at::kDouble : on_cpu() || trial % 2 == 0 ? at::kFloat : at::kHalf;
    const int64_t unit = draw_.coin() ? 8 : 3;
    const ops::ConvGeometry geometry{draw_.between(1, 2), static_cast<Border>(trial % 3), draw_.coin()};
    expect_right(
        any_case({draw_.between(1, 3), unit * draw_.between(1, 10), draw_.between(3, 24), draw_.between(3, 24)},
                 unit * draw_.between(1, 10), 1 + 2 * draw_.between(0, 2), geometry, type));
  }
}

// On 132 multiprocessors these sizes reach every shape of tile, splits, and blocks that take several tiles.
TEST_P(ConvLayers, MatchItInOneKernel) {
  if (on_cpu()) GTEST_SKIP() << "float16 is for a GPU";
  const std::vector<std::array<int64_t, 5>> sizes = {
      {1, 8, 2, 2, 8},       {2, 3, 37, 21, 64},     {2, 64, 33, 17, 19},    {1, 512, 16, 16, 256},
      {3, 256, 19, 30, 136}, {2, 72, 125, 127, 128}, {1, 40, 126, 127, 120}, {2, 32, 250, 255, 64},
      {1, 64, 127, 250, 56}, {1, 32, 64, 63, 128},   {1, 32, 60, 120, 64},   {1, 96, 31, 62, 128}};
  for (const auto& [batch, inputs, height, width, outputs] : sizes) {
    for (int trial = 0; trial < 4; ++trial) {
      SCOPED_TRACE(testing::Message() << inputs << " channels of " << height << "x" << width << ", trial " << trial);
      const ops::ConvGeometry geometry{1, static_cast<Border>(trial % 2), trial >= 2};
      expect_right(any_case({batch, inputs, height, width}, outputs, 3, geometry, at::kHalf));
    }
  }
}

TEST_P(ConvLayers, ANormTakesTheMomentsOfTheLayerBefore) {
  const at::ScalarType type = on_cpu() ? at::kFloat : at::kHalf;
  Case first = any_case({2, 16, 40, 35}, 32, 3, {}, type);
  first.steps.measure = true;
  const ops::Features between = first.run();
  Case second = any_case(between.map.sizes(), 8, 3, {}, type);
  second.x = between.map;
  second.steps.norm = {draw_.normal({32}, device(), type), draw_.normal({32}, device(), type), {.groups = 8}};
  EXPECT_LE(relative_error(ops::ConvLayer(second.weight)(between, second.steps).map, second.by_definition()),
            2 * tolerance_of(type));
}

TEST_P(ConvLayers, MayHaveASlopeForEachChannel) {
  for (int trial = 0; trial < 16; ++trial) {
    SCOPED_TRACE(trial);
    const at::ScalarType type = on_cpu() || trial % 4 == 0 ? at::kFloat : at::kHalf;
    const int64_t outputs = std::array{64, 19, 136}.at(trial % 3);
    Case c = any_case({draw_.between(1, 2), draw_.coin() ? 3 : 64, draw_.between(3, 70), draw_.between(3, 70)}, outputs,
                      3, {.doubled = trial % 5 == 0}, type);
    c.steps.slope = 1;
    c.steps.slopes = draw_.normal({outputs + 1}, device(), type).narrow(0, trial % 2, outputs);
    expect_right(c);
  }
}

TEST_P(ConvLayers, MayBeDepthwise) {
  Case c = any_case({2, 12, 9, 14}, 12, 3, {.stride = 2}, at::kFloat);
  c.weight = c.weight.narrow(1, 0, 1);
  expect_right(c);
}

TEST_P(ConvLayers, PassOnAValueThatIsNotFinite) {
  Case c = any_case({2, 16, 20, 20}, 16, 3, {}, on_cpu() ? at::kFloat : at::kHalf);
  c.x = c.x.clone();
  c.x[1][3][10][10].fill_(INFINITY);
  c.steps = {.slope = 0.2};
  EXPECT_FALSE(c.run().map[1].isfinite().all().item<bool>());
  c.steps.norm = {c.x.new_ones({16}), c.x.new_ones({16}), {.groups = 4, .silu = true}};
  EXPECT_TRUE(c.run().map[1].isnan().all().item<bool>());
  EXPECT_TRUE(c.run().map[0].isfinite().all().item<bool>());
}

TEST_P(ConvLayers, HaveTheGradientsOfTheirDefinition) {
  for (int trial = 0; trial < 6; ++trial) {
    Case c = any_case({1, 8, 5, 6}, 8, 3, {.doubled = trial % 2 == 0}, at::kFloat);
    c.x = c.x.clone().requires_grad_();
    c.by_definition().square().sum().backward();
    const at::Tensor expected = std::exchange(c.x.mutable_grad(), {});
    c.run().map.square().sum().backward();
    EXPECT_LE(relative_error(c.x.grad(), expected), 1e-5) << trial;
  }
}
GAN_ON_EACH_DEVICE(ConvLayers);

TEST(ConvLayerContract, ABrokenOneNamesTheArgument) {
  Draw draw(3);
  const at::Tensor x = draw.normal({1, 4, 1, 5});
  const at::Tensor weight = draw.normal({2, 4, 3, 3});
  const ops::ConvLayer layer(weight);
  EXPECT_THAT([&] { ops::ConvLayer{x}; }, Refuses("K odd", "[1, 4, 1, 5]"));
  EXPECT_THAT([&] { ops::ConvLayer(weight, {.stride = 0}); }, Refuses("stride must be at least 1"));
  EXPECT_THAT([&] { ops::ConvLayer(weight, {.border = Border::kReflection})({x}); }, Refuses("a side of 1"));
  EXPECT_THAT([&] { layer({x.narrow(1, 0, 3)}); }, Refuses("weight must have shape [2, 3, 3, 3]"));
  EXPECT_THAT([&] { layer({x, x}); }, Refuses("moments must have shape"));
  EXPECT_THAT([&] { layer({x}, {.base = x}); }, Refuses("base must have shape [1, 2, 1, 5]"));
  EXPECT_THAT([&] { layer({x}, {.scales_base = true}); }, Refuses("needs a base"));
  EXPECT_THAT([&] { layer({x}, {.slope = 2}); }, Refuses("slope must be from 0 to 1"));
}

}  // namespace
}  // namespace gan::test
