// What the CUDA kernels promise beyond their values: the current stream, graph capture and 64-bit sizes.
#include <ATen/ops/ones.h>
#include <c10/core/StreamGuard.h>

#include "ops/bias_act.h"
#include "ops/conv2d.h"
#include "ops/filtered_lrelu.h"
#include "ops/matmul.h"
#include "ops/upfirdn2d.h"
#include "runtime/gpu.h"
#include "tests/ops/derivatives.h"

namespace gan::test {
namespace {

using Cuda = OnGpu;

// A capture sees only the current stream, and fails at any synchronisation.
TEST_F(Cuda, AGraphReplaysEveryKernelOnNewValues) {
  const c10::StreamGuard stream(c10::impl::VirtualGuardImpl(c10::kCUDA).getNewStream(device()));
  Draw draw(5);
  at::Tensor x = draw.channels_last({2, 32, 20, 24}, device(), at::kHalf);
  const at::Tensor weight = draw.channels_last({32, 32, 3, 3}, device(), at::kHalf).div_(17);
  const at::Tensor b = draw.normal({32}, device(), at::kHalf);
  const at::Tensor on_host = draw.normal({12}).div(6);
  const at::Tensor on_device = on_host.to(device());
  const auto chain = [&] {
    at::Tensor y = ops::bias_act(ops::conv2d(x, weight, 2), b, {.act = "swish"});
    for (const at::Tensor& f : {on_host, on_device}) {
      y = ops::filtered_lrelu(y, {.fu = f, .fd = f, .b = b, .up = 2, .down = 2, .padding = {9, 8, 9, 8}});
      y = ops::upfirdn2d(y, f, {.padding = {6, 5, 6, 5}});
    }
    return y;
  };
  const at::Tensor before = chain();
  at::Tensor replayed;
  const auto replay = runtime::gpu::capture([&] { replayed = chain(); });
  x.copy_(draw.normal(x.sizes()));
  replay();
  EXPECT_TRUE(replayed.equal(chain()));
  EXPECT_FALSE(replayed.equal(before));
}

TEST_F(Cuda, AGraphReplaysTheGradients) {
  const c10::StreamGuard stream(c10::impl::VirtualGuardImpl(c10::kCUDA).getNewStream(device()));
  Draw draw(8);
  const at::Tensor values = draw.normal({2, 5, 20, 24}, device(), at::kHalf);
  const at::Tensor bias = draw.normal({5}, device(), at::kHalf);
  const at::Tensor f = draw.normal({12}, device()).div(6);
  const auto chain = [&] {
    const at::Tensor x = values.detach().requires_grad_();
    const at::Tensor b = bias.detach().requires_grad_();
    at::Tensor y = ops::filtered_lrelu(ops::bias_act(x, b, {.act = "swish"}), {f, f, b, 2, 2, {9, 8, 9, 8}});
    y = ops::upfirdn2d(y, f.slice(0, 0, 4));
    const std::vector<at::Tensor> first = gradients({y}, {y}, {x, b});
    return gradients(first, {values, bias}, {x})[0].detach();
  };
  const at::Tensor before = chain();
  at::Tensor replayed;
  const auto replay = runtime::gpu::capture([&] { replayed = chain(); });
  values.copy_(draw.normal(values.sizes()));
  replay();
  EXPECT_TRUE(replayed.equal(chain()));
  EXPECT_FALSE(replayed.equal(before));
}

TEST_F(Cuda, AProductOfANewShapeCanBeCaptured) {
  const c10::StreamGuard stream(c10::impl::VirtualGuardImpl(c10::kCUDA).getNewStream(device()));
  const at::Tensor a = Draw(6).normal({67, 67}, device(), at::kHalf);
  const at::Tensor expected = a.mm(a);
  at::Tensor replayed;
  const auto replay = runtime::gpu::capture([&] { replayed = ops::mm(a, a); });
  replay();
  EXPECT_TRUE(replayed.equal(expected));
}

TEST_F(Cuda, MoreThanTwoToThe31Elements) {
  if (runtime::gpu::available_bytes(device()) < int64_t{24} << 30) GTEST_SKIP() << "needs 24 GiB on the GPU";
  Draw draw(7);
  const at::Tensor sample = draw.channels_last({1, 32, 256, 256}, device(), at::kHalf);
  const at::Tensor x = sample.expand({1030, -1, -1, -1}).contiguous(at::MemoryFormat::ChannelsLast);
  x[-1].neg_();
  const at::Tensor b = draw.normal({32}, device(), at::kHalf);
  const at::Tensor weight = draw.channels_last({32, 32, 3, 3}, device(), at::kHalf);
  const at::Tensor f = at::ones({12}).div(12);
  const ops::FilteredLReluOptions filters{f, f, b, 2, 2, {11, 10, 11, 10}};
  const auto backward = [](const at::Tensor& v, const auto& forward) {
    const at::Tensor leaf = v.detach().requires_grad_();
    return gradients({forward(leaf)}, {v}, {leaf})[0].detach();
  };
  const std::vector<std::function<at::Tensor(const at::Tensor&)>> calls{
      [&](const auto& v) { return ops::bias_act(v, b, {.act = "lrelu"}); },
      [&](const auto& v) { return ops::upfirdn2d(v, f.slice(0, 0, 2), {.padding = {1, 0, 1, 0}}); },
      [&](const auto& v) { return ops::filtered_lrelu(v, {.b = b}); },
      [&](const auto& v) { return ops::filtered_lrelu(v, filters); },
      [&](const auto& v) { return ops::conv2d(v, weight, 1); },
      [&](const auto& v) { return ops::upfirdn2d(v, f.slice(0, 0, 5), {.padding = {2, 2, 2, 2}}); },
      [&](const auto& v) { return backward(v, [&](const auto& u) { return ops::bias_act(u, b, {.act = "elu"}); }); },
      [&](const auto& v) { return backward(v, [&](const auto& u) { return ops::filtered_lrelu(u, filters); }); }};
  for (const auto& call : calls) {
    const at::Tensor y = call(x);
    ASSERT_GT(y.numel(), int64_t{1} << 31);
    EXPECT_LT(relative_error(y.slice(0, -1), call(x.slice(0, -1))), 5e-3);
  }
}

}  // namespace
}  // namespace gan::test
