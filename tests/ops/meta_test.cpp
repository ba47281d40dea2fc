// The meta device gives the shapes, types and layouts that a kernel gives.
#include "ops/bias_act.h"
#include "ops/conv2d.h"
#include "ops/fourier_features.h"
#include "ops/matmul.h"
#include "ops/modulation.h"
#include "ops/to_pixels.h"
#include "ops/upfirdn2d.h"
#include "tests/ops/derivatives.h"

namespace gan::test {
namespace {

std::vector<std::string> results_on(at::Device device, at::MemoryFormat layout) {
  const auto floats = [&](at::IntArrayRef shape) { return at::empty(shape, device).fill_(1); };
  const at::Tensor x = at::empty({2, 3, 9, 11}, device, layout).fill_(1);
  const at::Tensor b = floats({3});
  const ops::FilteredLReluOptions options{floats({4}), floats({2, 3}), b, 3, 2, {1, 2, -1, 4}};
  const auto [bytes, spoiled] = ops::to_pixels(x, floats({3, 3}), floats({2, 3}), b, 256, 0.25);
  const auto [styles, scales] = ops::modulation(floats({2, 1, 4}), {{floats({3, 4})}, {b}, {}, {1.0}});
  std::vector<at::Tensor> results{
      ops::conv2d(x, floats({5, 3, 3, 3}), 2),
      ops::modulated_filtered_lrelu(x, floats({2, 3}), floats({2, 3}), 8, options),
      ops::fourier_features(floats({2, 4}), floats({2, 3, 3}), floats({3, 2}), b, {6, 16, 2, 8, at::kFloat}),
      ops::mm(floats({2, 3}), floats({3, 5})),
      bytes,
      spoiled,
      styles,
      scales};
  for (const at::Tensor& y : {ops::bias_act(x.requires_grad_(), b, {.act = "swish"}),
                              ops::upfirdn2d(x, options.fd, {.up = {2, 1}}), ops::filtered_lrelu(x, options)}) {
    results.insert(results.end(), {y, gradients({y}, {y.detach()}, {x})[0]});
  }

  std::vector<std::string> described;
  for (const at::Tensor& result : results) {
    EXPECT_EQ(result.device(), device);
    described.push_back(c10::str(result.scalar_type(), result.sizes(), result.suggest_memory_format()));
  }
  return described;
}

TEST(Meta, ResultsLookAsOnTheCpu) {
  for (const auto layout : {at::MemoryFormat::Contiguous, at::MemoryFormat::ChannelsLast}) {
    EXPECT_EQ(results_on(at::kMeta, layout), results_on(at::kCPU, layout));
  }
}

TEST(Meta, TheContractHolds) {
  EXPECT_THAT([] { ops::upfirdn2d(at::empty({1, 1, 4, 4}, at::kMeta), at::empty({5})); },
              Refuses("4 pixels", "5 taps"));
}

}  // namespace
}  // namespace gan::test
