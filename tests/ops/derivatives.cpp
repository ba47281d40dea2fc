#include "tests/ops/derivatives.h"

#include <torch/csrc/autograd/autograd.h>

namespace gan::test {
namespace {

struct Named {
  std::string name;
  at::Tensor value;
  at::Tensor summed;  ///< the map that it is a sum of, if it is one
};

/// dy weighs y, v weighs dx, and w weighs db.
struct Probes {
  at::Tensor dy, v, w;
};

std::vector<Named> derivatives(const OpCall& call, const at::Tensor& x, const std::optional<at::Tensor>& b,
                               const Probes& probes) {
  const auto leaf = [&](const at::Tensor& t) { return t.to(x.device(), x.scalar_type()).detach().requires_grad_(); };
  const at::Tensor dy = leaf(probes.dy);
  std::vector<at::Tensor> inputs{leaf(x)};
  std::vector<at::Tensor> weights{leaf(probes.v).detach()};
  if (b) {
    inputs.push_back(leaf(*b));
    weights.push_back(leaf(probes.w).detach());
  }
  const at::Tensor y = call(inputs[0], b ? std::optional(inputs[1]) : std::nullopt);
  const std::vector<at::Tensor> first = gradients({y}, {dy}, inputs);
  inputs.push_back(dy);
  const std::vector<at::Tensor> second = gradients(first, weights, inputs);
  const std::vector<at::Tensor> third = gradients({second[0], second.back()}, {weights[0], dy.detach()}, inputs);

  std::vector<Named> all{{"y", y, {}},
                         {"dx", first[0], {}},
                         {"second, for x", second[0], {}},
                         {"second, for dy", second.back(), {}},
                         {"third, for x", third[0], {}},
                         {"third, for dy", third.back(), {}}};
  if (b) all.insert(all.end(), {{"db", first[1], first[0]}, {"second, for b", second[1], second[0]}});
  return all;
}

}  // namespace

OpCall filtered_lrelu_with(const ops::FilteredLReluOptions& options) {
  return [options](const at::Tensor& x, const std::optional<at::Tensor>& b) {
    ops::FilteredLReluOptions whole = options;
    whole.fu = beside(x, options.fu);
    whole.fd = beside(x, options.fd);
    whole.b = b;
    return ops::filtered_lrelu(x, whole);
  };
}

std::vector<at::Tensor> gradients(const std::vector<at::Tensor>& outputs, const std::vector<at::Tensor>& weights,
                                  const std::vector<at::Tensor>& inputs) {
  std::vector<at::Tensor> live_outputs;
  std::vector<at::Tensor> live_weights;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].requires_grad()) continue;
    live_outputs.push_back(outputs[i]);
    live_weights.push_back(weights[i]);
  }
  std::vector<at::Tensor> found(inputs.size());
  if (!live_outputs.empty()) {
    found = torch::autograd::grad(live_outputs, inputs, live_weights, /*retain_graph=*/true, /*create_graph=*/true,
                                  /*allow_unused=*/true);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!found[i].defined()) found[i] = inputs[i].new_zeros(inputs[i].sizes());
  }
  return found;
}

void expect_derivatives_as_decomposed(const OpCall& call, const at::Tensor& x, const std::optional<at::Tensor>& b,
                                      double tolerance, Draw& draw) {
  const auto probe = [&](const at::Tensor& like) {
    const at::ScalarType type = x.scalar_type();
    return on_grid(
        like.dim() == 4 ? draw.any_layout(like.sizes(), x.device(), type) : draw.normal(like.sizes(), x.device(), type),
        0.5);
  };
  const Probes probes{probe(call(x, b)), probe(x), b ? probe(*b) : at::Tensor()};
  const std::vector<Named> actual = derivatives(call, x, b, probes);
  const std::vector<Named> expected =
      by_decomposition([&] { return derivatives(call, x.to(at::kCPU, at::kDouble), b, probes); });

  for (size_t i = 0; i < actual.size(); ++i) {
    const auto& [name, wanted, summed] = expected[i];
    ASSERT_EQ(actual[i].value.sizes(), wanted.sizes()) << name;
    EXPECT_EQ(actual[i].value.scalar_type(), x.scalar_type()) << name;
    // A sum may be small by chance, but the errors of its terms are not.
    auto scale = wanted.abs().max().item<double>();
    if (summed.defined()) scale = std::max(scale, summed.norm().item<double>());
    EXPECT_LE(actual[i].value.cpu().sub(wanted).abs().max().item<double>(), tolerance * scale) << name;
  }
}

at::Tensor on_grid(const at::Tensor& values, double step) {
  const at::Tensor stored = values.dim() > 0 && values.stride(0) == 0 ? values[0] : values;
  stored.mul_(1.5).round_().clamp_(-3, 3).mul_(step);
  return values;
}

}  // namespace gan::test
