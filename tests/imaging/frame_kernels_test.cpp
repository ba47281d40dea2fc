// What a frame goes through on the device after the network: resizing, and the conversion to YUV.
#include <ATen/ops/tensor.h>

#include "imaging/resize.h"
#include "imaging/yuv.h"
#include "tests/ops/support.h"
#include "tests/support/tensors.h"

namespace gan::test {
namespace {

using Yuv = OnDevice;

TEST_P(Yuv, ColourBarsHaveTheStandardsValues) {
  const auto converted = [](const std::vector<int>& colour, int depth, bool bt601) {
    const at::Tensor pixel = at::tensor(colour).to(device(), at::kByte).view({1, 1, -1});
    const at::Tensor planes = imaging::to_yuv(pixel, {{1, 1}, true, depth, bt601}).cpu().to(at::kInt);
    return std::vector(planes.data_ptr<int>(), planes.data_ptr<int>() + planes.numel());
  };
  using testing::ElementsAre;
  EXPECT_THAT(converted({255, 0, 0}, 8, false), ElementsAre(63, 102, 240));
  EXPECT_THAT(converted({0, 0, 255}, 8, false), ElementsAre(32, 240, 118));
  EXPECT_THAT(converted({255, 0, 0}, 10, false), ElementsAre(250, 409, 960));
  EXPECT_THAT(converted({255, 0, 0}, 8, true), ElementsAre(81, 90, 240));
  EXPECT_THAT(converted({255}, 8, false), ElementsAre(235, 128, 128));
  EXPECT_THAT(converted({0}, 10, true), ElementsAre(64, 512, 512));
}
GAN_ON_EACH_DEVICE(Yuv);

using FrameKernels = OnGpu;

TEST_F(FrameKernels, GiveWhatTheCpuDoes) {
  Draw draw(8);
  const auto any_size = [&] { return imaging::Size{draw.between(1, 150), draw.between(1, 150)}; };
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const imaging::Size from = any_size(), to = any_size();
    const at::Tensor picture =
        draw.normal({1 + trial % 4, from.height, from.width}).sigmoid().mul(255).permute({1, 2, 0}).to(at::kByte);
    // A sum that lies at a half may round either way.
    const auto expect_alike = [&](const auto& operation) {
      const at::Tensor result = operation(picture.to(device())).cpu(), expected = operation(picture);
      ASSERT_EQ(result.sizes(), expected.sizes());
      EXPECT_LE(largest_difference(result, expected), 1);
      EXPECT_LE(result.ne(expected).count_nonzero().item<int64_t>(), 1 + result.numel() / 50);
    };
    expect_alike([&](const at::Tensor& x) { return imaging::resize_antialiased(x, {to.width, from.height}); });
    expect_alike([&](const at::Tensor& x) { return imaging::resize_antialiased(x, {from.width, to.height}); });
    if (picture.size(2) % 2 == 0) continue;
    const imaging::Size even{from.width + from.width % 2, from.height + from.height % 2};
    const imaging::YuvFormat format{draw.coin() ? from : even, draw.coin(), draw.coin() ? 8 : 10, draw.coin()};
    expect_alike([&](const at::Tensor& x) { return imaging::to_yuv(x, format); });
  }
}

}  // namespace
}  // namespace gan::test
