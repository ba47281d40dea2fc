// Resizing, warps and masks. tests/pipelines/restore/ also holds them to OpenCV's results.
#include <ATen/ops/arange.h>
#include <ATen/ops/full.h>

#include "imaging/masks.h"
#include "imaging/resize.h"
#include "imaging/warp.h"
#include "tests/ops/support.h"
#include "tests/support/tensors.h"

namespace gan::imaging {
namespace {

using test::within;
using Geometry = test::OnDevice;

TEST_P(Geometry, ErodesByTheDefinition) {
  const at::Tensor x =
      at::arange(13 * 9, at::TensorOptions(device())).mul(37).remainder(101).view({13, 9, 1}).to(at::kFloat);
  for (const int64_t size : {1, 2, 3, 6, 7, 30}) {
    const at::Tensor eroded = erode(x, size);
    const auto window = [&](const at::Tensor& of, int axis, int64_t at) {
      return of.slice(axis, std::max<int64_t>(at - size / 2, 0), at + size - size / 2);
    };
    for (int64_t i = 0; i < x.numel(); ++i) {
      ASSERT_EQ(eroded[i / 9][i % 9].item<float>(), window(window(x, 0, i / 9), 1, i % 9).min().item<float>()) << size;
    }
  }
  EXPECT_TRUE(erode(x, 0).equal(erode(x, 3)));
}

TEST_P(Geometry, AFlatPictureStaysFlatAtAnySizeAndDepth) {
  for (const at::ScalarType type : {at::kByte, at::kUInt16, at::kFloat}) {
    for (const Size from : {Size{1, 1}, {2, 131}, {300, 7}}) {
      const at::Tensor flat =
          at::full({from.height, from.width, 2}, 200, at::TensorOptions(device()).dtype(at::kByte)).to(type);
      const auto expect_flat = [](const at::Tensor& x) {
        EXPECT_TRUE(within(x, x.new_full(x.sizes(), 200, at::kFloat), 1e-3));
      };
      for (const Size to : {Size{1, 1}, {129, 3}, {5, 260}}) {
        expect_flat(resize_linear(flat, to));
        expect_flat(resize_area(flat, to));
        expect_flat(resize_lanczos(flat, to));
        expect_flat(warp(flat, {{0.8, 0.7}, {3, -2}}, {-4, 1, to}, {200, 200}));
        expect_flat(warp(flat, {1, {5000, 0}}, {0, 0, to}, {200, 200}));
      }
      expect_flat(blur(flat, 21));
    }
  }
}
GAN_ON_EACH_DEVICE(Geometry);

using PictureKernels = test::OnGpu;

TEST_F(PictureKernels, GiveWhatTheCpuDoes) {
  test::Draw draw(5);
  const auto any_size = [&] { return Size{draw.between(1, 150), draw.between(1, 150)}; };
  const auto any_point = [&] { return Point(draw.between(-999, 999), draw.between(-999, 999)) / 700.0; };
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const Size from = any_size(), to = any_size();
    const at::Tensor shades =
        draw.normal({draw.between(1, 4), from.height, from.width}).sigmoid().mul(255).permute({1, 2, 0});
    const auto agree = [&](at::ScalarType type, double tolerance, const auto& operation) {
      const at::Tensor picture = in_type(shades, type);
      return within(operation(picture.to(device())), operation(picture), tolerance);
    };
    const Similarity move{any_point(), 30.0 * any_point()};
    const Region region{draw.between(-40, 10), draw.between(-40, 10), to};
    const std::vector<float> border(trial % 2 == 0 ? shades.size(2) : 0, 77);
    const auto warped = [&](const at::Tensor& x) { return warp(x, move, region, border); };
    EXPECT_TRUE(agree(at::kByte, 0, warped));
    EXPECT_TRUE(agree(at::kUInt16, 1, warped));
    EXPECT_TRUE(agree(at::kFloat, 1e-3, warped));
    EXPECT_TRUE(agree(at::kByte, 0, [&](const at::Tensor& x) { return resize_linear(x, to); }));
    EXPECT_TRUE(agree(at::kFloat, 1e-3, [&](const at::Tensor& x) { return blur(x, 1 + 2 * trial); }));
  }
}

}  // namespace
}  // namespace gan::imaging
