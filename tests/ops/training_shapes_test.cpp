// The shapes that StyleGAN trains with, which have CUDA kernels of their own, at awkward sizes.
#include "ops/filtered_lrelu.h"
#include "ops/upfirdn2d.h"
#include "tests/ops/derivatives.h"

namespace gan::test {
namespace {

class TrainingShapes : public OnDevice {
 protected:
  /// On the tensor cores each of the four passes rounds to float16.
  static double filter_tolerance(at::ScalarType type) { return tolerance_of(type) * (type == at::kHalf ? 4 : 2); }

  at::Tensor taps(int64_t count) { return on_grid(draw.normal({count}), 0.125); }

  /// A 12x12 filter of that rank.
  at::Tensor radial(int64_t rank) {
    at::Tensor f = taps(12).outer(taps(12));
    for (int64_t i = 1; i < rank; ++i) f.add_(taps(12).outer(taps(12)));
    return f;
  }

  void expect_filtered_lrelu(at::IntArrayRef shape, at::ScalarType type, int64_t up, int64_t rank) {
    SCOPED_TRACE(c10::str(shape, " ", type, " up ", up, " rank ", rank));
    const at::Device home = draw.coin() ? device() : at::kCPU;
    ops::FilteredLReluOptions options{.fu = taps(6 * up).to(home),
                                      .fd = rank == 0 ? taps(12).to(home) : radial(rank),
                                      .up = up,
                                      .down = 2,
                                      .padding = draw.any_padding(shape[3] * up, shape[2] * up, 6 * up + 11),
                                      .gain = 2,
                                      .slope = draw.coin() ? 0.25 : 2,
                                      .flip_filter = draw.coin()};
    if (draw.coin()) options.clamp = 0.825 * up * up;
    const at::Tensor x = on_grid(draw.any_layout(shape, device(), type), 1);
    const at::Tensor b = on_grid(draw.normal({shape[1]}, device(), type), 1);
    expect_derivatives_as_decomposed(filtered_lrelu_with(options), x, b, filter_tolerance(type), draw);
  }

  Draw draw{21};
};

TEST_P(TrainingShapes, SmallFilteredLRelu) {
  for (const int64_t up : {2, 4}) {
    for (const at::ScalarType type : {at::kHalf, at::kBFloat16, at::kFloat}) {
      expect_filtered_lrelu({2, 5, 15, 24}, type, up, 0);
      expect_filtered_lrelu({1, 8, 15, 24}, type, up, 3);
    }
  }
}

TEST_P(TrainingShapes, FilteredLReluOverSizesAndPaddings) {
  for (int trial = 0; trial < 30; ++trial) {
    const at::ScalarType type = kFloatingTypes.at(trial % 3);
    const int64_t up = trial % 2 == 0 ? 2 : 4;
    expect_filtered_lrelu(
        {draw.between(1, 2), draw.between(1, 9), draw.between(1, 120 / up), draw.between(1, 200 / up)}, type, up,
        trial / 6);
  }
}

TEST_P(TrainingShapes, ModulatedFilteredLRelu) {
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const at::ScalarType type = kFloatingTypes.at(trial % 3);
    const int64_t up = trial % 2 == 0 ? 2 : 4;
    const at::Tensor x = draw.any_layout({2, 7, 21, 43}, device(), type);
    const at::Tensor scales = draw.normal({2, 2, 5}, device());
    const ops::FilteredLReluOptions options{taps(6 * up), taps(12), draw.normal({5}, device(), type),
                                            up,           2,        {9, 8, 7, 6}};
    const auto call = [&] { return ops::modulated_filtered_lrelu(x, scales[0], scales[1], 9, options); };
    EXPECT_LE(relative_error(call(), by_decomposition(call)), filter_tolerance(type));
  }
}

TEST_P(TrainingShapes, ShortFilters) {
  for (int trial = 0; trial < 108; ++trial) {
    SCOPED_TRACE(trial);
    const at::ScalarType type = kFloatingTypes.at(trial % 3);
    const int64_t up = trial / 3 % 3 == 1 ? 2 : 1, down = trial / 3 % 3 == 2 ? 2 : 1;
    const at::Tensor blur = on_grid(draw.normal({4}), 0.125).abs_().add_(0.125);
    const std::array filters{blur.outer(blur), draw.normal({draw.between(2, 4), draw.between(2, 4)}),
                             draw.normal({draw.between(2, 4)}), draw.normal({12})};
    const at::Tensor f = filters.at(trial / 9 % 4).to(draw.coin() ? device() : at::kCPU);
    // A wide map has warps that touch no edge.
    const int64_t width = trial >= 72 ? draw.between(600, 603) : draw.between(1, 40);
    const std::array shape{draw.between(1, 2), draw.coin() ? 4 : draw.between(1, 3), draw.between(1, 45), width};
    const at::Tensor x = draw.any_layout(shape, device(), type);
    const ops::Upfirdn2dOptions options{
        {up, up}, {down, down}, draw.any_padding(width * up, shape[2] * up, 12), draw.coin(), 1.7};
    const auto call = [&] { return ops::upfirdn2d(x, f, options); };
    EXPECT_LE(relative_error(call(), by_decomposition(call)), tolerance_of(type));
  }
}

TEST_P(TrainingShapes, BlurOfALargeMap) {
  const at::Tensor side = at::empty({4}).fill_(3);
  side.slice(0, 0, 4, 3).fill_(1);
  const at::Tensor f = side.outer(side).div(64).to(device());
  for (const at::ScalarType type : {at::kHalf, at::kFloat}) {
    for (const at::Tensor& x :
         {draw.normal({1, 2, 70, 640}, device(), type), draw.channels_last({1, 64, 24, 20}, device(), type)}) {
      for (const ops::Upfirdn2dOptions& options :
           {ops::Upfirdn2dOptions{.padding = {2, 1, 2, 1}}, ops::Upfirdn2dOptions{.padding = {2, 2, 2, 2}},
            ops::Upfirdn2dOptions{.padding = {1, 1, 1, 1}},
            ops::Upfirdn2dOptions{.up = {2, 2}, .padding = {2, 1, 2, 1}},
            ops::Upfirdn2dOptions{.down = {2, 2}, .padding = {1, 1, 1, 1}}}) {
        const auto call = [&] { return ops::upfirdn2d(x, f, options); };
        EXPECT_LE(relative_error(call(), by_decomposition(call)), tolerance_of(type));
      }
    }
  }
}
GAN_ON_EACH_DEVICE(TrainingShapes);

}  // namespace
}  // namespace gan::test
