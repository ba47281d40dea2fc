// A program that uses the installed library.
#include <ATen/ops/tensor.h>

#include <exception>
#include <iostream>

#include "ops/bias_act.h"
#include "ops/fused_act.h"
#include "ops/tuning/tuner.h"

namespace {

bool expect(const char* what, bool holds) {
  if (!holds) std::cerr << what << " is wrong\n";
  return holds;
}

}  // namespace

int main() try {
  const at::Tensor x = at::tensor({-4.0, 2.0}).view({1, 2}).requires_grad_();
  const at::Tensor y = gan::ops::bias_act(x, at::tensor({2.0, 1.0}), {.act = "lrelu", .alpha = 0.5, .gain = 2});
  y.sum().backward();
  gan::ops::FusedLeakyReLU module(2, true, 0.25, 2.0);

  const bool right = expect("bias_act", y.flatten().equal(at::tensor({-2.0, 6.0}))) &&
                     expect("its gradient", x.grad().flatten().equal(at::tensor({1.0, 2.0}))) &&
                     expect("FusedLeakyReLU", module(x).flatten().equal(at::tensor({-2.0, 4.0}))) &&
                     expect("the tuner", gan::ops::tuning::Tuner::measure(at::kCPU, [] {}).has_value());
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
