#include <algorithm>

#include "ops/cpu_runtime.h"
#include "ops/detail/kernels.h"
#include "tests/ops/cpu/filtering.h"

namespace gan::ops::cpu {
namespace {

/// By default, a small layer of StyleGAN3-T.
struct Layer {
  Scalar scalar = Scalar::kFloat;
  Shape shape = {1, 16, 7, 9};
  int64_t channels = shape.c;
  int64_t y_channels = shape.c;
  Layout x_layout = Layout::kChannelsLast;
  Layout y_layout = Layout::kChannelsLast;
  int up = 2;
  int down = 2;
  TestFilter up_filter = separable_filter(6 * up);
  TestFilter down_filter = separable_filter(6 * down);
  int64_t left = 9, top = 9, after = 8;
  bool modulated = true;
  bool flip = false;
  double slope = 0.2;
  double clamp = 8;  // Random taps have a high gain, so this is often reached.
};

class Trial {
 public:
  explicit Trial(const Layer& layer)
      : layer_(layer),
        x_(TestMap::random(layer.scalar, layer.shape, layer.x_layout, 1)),
        bias_(TestMap::random(layer.scalar, {1, layer.channels, 1, 1}, Layout::kPlanar, 2)),
        in_scale_(random_floats(layer.shape.n * layer.channels, 3)),
        out_scale_(random_floats(layer.shape.n * (layer.channels + 1), 4)) {
    x_.fill([&](int64_t n, int64_t c, int64_t i, int64_t j) { return c < layer.channels ? x_.get(n, c, i, j) : kNan; });
  }

  TestMap& x() { return x_; }

  TestMap run(const simd::Kernels& kernels) {
    const Layer& l = layer_;
    TestMap y(l.scalar, y_shape(), l.y_layout);
    filtered_lrelu({l.scalar, x_.map(), y.map(), l.channels, l.modulated ? bias_.data() : nullptr,
                    l.modulated ? in_scale_.data() : nullptr, l.modulated ? out_scale_.data() : nullptr, l.channels,
                    l.channels + 1, l.up_filter.view(), l.down_filter.view(), l.up, l.down, l.left, l.top, l.flip,
                    kGain, l.slope, l.clamp},
                   kernels);
    return y;
  }

  testing::AssertionResult matches_definition(const simd::Kernels& kernels) {
    return agrees(run(kernels), by_definition(), tolerance_for(layer_.scalar));
  }

 private:
  static constexpr double kGain = 1.3;

  Resampling upsampling(int64_t before) const { return {layer_.up, 1, before, layer_.after}; }
  Resampling downsampling() const { return {1, layer_.down, 0, 0}; }

  Shape y_shape() const {
    const Layer& l = layer_;
    const int64_t rows = upsampling(l.top).output_size(l.shape.h, l.up_filter.height);
    const int64_t columns = upsampling(l.left).output_size(l.shape.w, l.up_filter.width);
    return {l.shape.n, l.y_channels, downsampling().output_size(rows, l.down_filter.height),
            downsampling().output_size(columns, l.down_filter.width)};
  }

  TestMap by_definition() const {
    const Layer& l = layer_;
    TestMap t(Scalar::kDouble, {l.shape.n, l.channels, l.shape.h, l.shape.w}, Layout::kPlanar);
    t.fill([&](int64_t n, int64_t c, int64_t i, int64_t j) {
      const double v = x_.get(n, c, i, j);
      return l.modulated ? v * in_scale_[n * l.channels + c] + bias_.get(0, c, 0, 0) : v;
    });
    t = upfirdn2d_by_definition(t, l.up_filter, upsampling(l.top), upsampling(l.left), l.flip, l.up * l.up);
    t.fill([&](auto... index) {
      const double v = t.get(index...);
      return std::clamp(kGain * (v > 0 ? v : l.slope * v), -l.clamp, l.clamp);
    });
    t = upfirdn2d_by_definition(t, l.down_filter, downsampling(), downsampling(), l.flip, 1);
    TestMap y(Scalar::kDouble, y_shape(), Layout::kPlanar);
    y.fill([&](int64_t n, int64_t c, int64_t i, int64_t j) {
      return c < l.channels ? t.get(n, c, i, j) * (l.modulated ? out_scale_[n * (l.channels + 1) + c] : 1) : 0;
    });
    return y;
  }

  Layer layer_;
  TestMap x_, bias_;
  std::vector<float> in_scale_, out_scale_;
};

class TunedFilteredLRelu : public EachInstructionSet {
 protected:
  /// Tries `layer` in each of StyleGAN3's four shapes.
  static void check(Layer layer, const std::function<void(TestMap&)>& change_x = {}) {
    for (const int up : {2, 4}) {
      for (const TestFilter& down_filter : {separable_filter(12), mirrored_filter()}) {
        layer.up = up;
        layer.up_filter = separable_filter(6 * up);
        layer.down_filter = down_filter;
        Trial trial(layer);
        if (change_x) change_x(trial.x());
        EXPECT_TRUE(trial.matches_definition(kernels())) << "up " << up << ", separable " << down_filter.separable;
      }
    }
  }
};

TEST_P(TunedFilteredLRelu, IgnoresAndClearsPaddedChannels) {
  check({.shape = {2, 32, 5, 6}, .channels = 19, .y_channels = 64});
}

TEST_P(TunedFilteredLRelu, TakesAnyNumberOfChannels) { check({.shape = {1, 37, 5, 6}, .flip = true}); }

TEST_P(TunedFilteredLRelu, TakesEveryPhaseOfPadding) {
  for (int phase = 0; phase < 4; ++phase) {
    SCOPED_TRACE(phase);
    check({.shape = {1, 1, 20, 19}, .left = phase - 6, .top = 9 + phase, .after = -9});
    check({.shape = {1, 1, 20, 19}, .left = 30 + phase, .top = -11 - phase, .after = 1});
  }
}

TEST_P(TunedFilteredLRelu, JoinsStripsAndBands) {
  check({.shape = {1, 1, 5, 2 * simd::kStripColumns + 5}, .left = 10});
  check({.shape = {1, 1, 301, 5}, .top = 10});
}

TEST_P(TunedFilteredLRelu, FillsStripsThatSeeOnlyPadding) {
  check({.shape = {1, 1, 2, 3}, .left = 300, .top = 20});
  check({.shape = {1, 1, 20, 3}, .top = -290, .after = 300});
}

TEST_P(TunedFilteredLRelu, TakesOtherLayouts) {
  check({.shape = {2, 17, 5, 6}, .channels = 16, .x_layout = Layout::kPlanar, .y_layout = Layout::kPlanar});
  check({.shape = {2, 3, 5, 6}, .x_layout = Layout::kSpaced});
}

TEST_P(TunedFilteredLRelu, NeedsNoScalesBiasOrClamp) { check({.modulated = false, .clamp = kInfinity}); }

TEST_P(TunedFilteredLRelu, SpreadsNanOnlyAsFarAsTheFilters) {
  check({.shape = {1, 2, 24, 24}}, [](TestMap& x) { x.set(0, 1, 11, 12, kNan); });
}

TEST_P(TunedFilteredLRelu, GivesTheSameBitsOnAnyNumberOfThreads) {
  Trial trial({.shape = {1, 20, 150, 70}});
  std::vector<std::byte> first;
  with_threads(1, [&] { first = trial.run(kernels()).bytes(); });
  for (const int threads : {3, 16}) with_threads(threads, [&] { EXPECT_TRUE(trial.run(kernels()).bytes() == first); });
}

INSTANTIATE_TEST_SUITE_P(Cpu, TunedFilteredLRelu, EachInstructionSet::all(), EachInstructionSet::name);

class GeneralFilteredLRelu : public EachScalar {
 protected:
  static void check(Layer layer, const std::function<void(TestMap&)>& change_x = {}) {
    layer.scalar = GetParam();
    Trial trial(layer);
    if (change_x) change_x(trial.x());
    EXPECT_TRUE(trial.matches_definition(*chosen_instruction_set().kernels));
  }
};

TEST_P(GeneralFilteredLRelu, TakesASlopeAboveOne) { check({.slope = 1.5}); }

TEST_P(GeneralFilteredLRelu, TakesADownFilterWithNoSymmetry) { check({.down_filter = full_filter(12, 12)}); }

TEST_P(GeneralFilteredLRelu, TakesAnyFactorsAndFilters) {
  check({.shape = {1, 2, 25, 30}, .up = 3, .down = 5, .down_filter = full_filter(3, 8), .left = -4, .flip = true});
  check({.x_layout = Layout::kSpaced, .down = 1, .up_filter = full_filter(5, 2), .modulated = false});
  check({.up = 1, .down = 1, .up_filter = separable_filter(1), .down_filter = separable_filter(1), .slope = 0});
}

TEST_P(GeneralFilteredLRelu, IgnoresAndClearsPaddedChannels) {
  check({.shape = {2, 6, 9, 9}, .channels = 5, .y_channels = 8, .down = 3});
  check({.shape = {2, 6, 9, 9}, .channels = 5, .y_channels = 8, .y_layout = Layout::kPlanar, .down = 3});
}

TEST_P(GeneralFilteredLRelu, SpreadsNanOnlyAsFarAsTheFilters) {
  check({.shape = {1, 2, 20, 20}, .down = 1}, [](TestMap& x) { x.set(0, 1, 11, 12, kNan); });
}

INSTANTIATE_TEST_SUITE_P(Cpu, GeneralFilteredLRelu, EachScalar::all(), EachScalar::name);

}  // namespace
}  // namespace gan::ops::cpu
