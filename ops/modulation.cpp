#include "ops/modulation.h"

#include <algorithm>

#include "ops/autograd/gradient_rule.h"
#include "ops/detail/calls.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kModulationName = "modulation";
constexpr int64_t kLastLayerScales = 4;

/// Checks the arguments and gives the width of the results.
int64_t check_modulation_arguments(const at::Tensor& ws, at::TensorList weights, at::TensorList biases,
                                   at::TensorList energies, at::ArrayRef<double> gains) {
  const size_t layers = weights.size();
  TORCH_CHECK(biases.size() == layers && gains.size() == layers && energies.size() + 1 == layers, kModulationName, ": ",
              layers, " weights need as many biases and gains and one energy less, but there are ", biases.size(), ", ",
              gains.size(), " and ", energies.size());
  check_companion(kModulationName, "ws", ws, ws, {ws.size(0), static_cast<int64_t>(layers), ws.size(-1)}, at::kFloat);
  int64_t width = kLastLayerScales;
  for (size_t i = 0; i < layers; ++i) {
    const int64_t in = weights[i].size(0);
    const int64_t out = i < energies.size() ? energies[i].size(0) : 0;
    check_companion(kModulationName, "a weight", weights[i], ws, {in, ws.size(2)}, at::kFloat);
    check_companion(kModulationName, "a bias", biases[i], ws, {in}, at::kFloat);
    if (i < energies.size()) check_companion(kModulationName, "an energy", energies[i], ws, {out, in}, at::kFloat);
    width = std::max({width, in, out});
  }
  return width;
}

TensorPair modulation_decomposition(const at::Tensor& ws, at::TensorList weights, at::TensorList biases,
                                    at::TensorList energies, at::ArrayRef<double> gains, double limit) {
  const int64_t width = check_modulation_arguments(ws, weights, biases, energies, gains);
  const at::Tensor styles = ws.new_zeros({ws.size(1), ws.size(0), width});
  const at::Tensor scales = styles.clone();
  for (int64_t i = 0; i < ws.size(1); ++i) {
    const at::Tensor s = biases[i].addmm(ws.select(1, i), weights[i].t());
    const at::Tensor peak = s.abs().amax(1, /*keepdim=*/true).clamp_min(std::numeric_limits<float>::min());
    const at::Tensor style = s.div(peak);
    const at::Tensor scale =
        i + 1 < ws.size(1) ? style.square().mm(energies[i].t()).rsqrt() : peak.expand({-1, kLastLayerScales});
    const at::Tensor too_large = scale.mul(std::max(gains[i], 1.0)).gt(limit);
    styles[i].narrow(1, 0, style.size(1)).copy_(style);
    scales[i].narrow(1, 0, scale.size(1)).copy_(scale.mul(gains[i]).masked_fill(too_large, std::nan("")));
  }
  return {styles, scales};
}

constexpr const char* kModulationGradientName = "modulation_gradient";

/// Checks the arguments. `tables` are the styles, the scales, and the gradients of both.
int64_t check_modulation_gradient(const at::Tensor& ws, at::TensorList weights, at::TensorList biases,
                                  at::TensorList energies, at::ArrayRef<double> gains, at::TensorList tables) {
  const int64_t width = check_modulation_arguments(ws, weights, biases, energies, gains);
  TORCH_CHECK(tables.size() == 4, kModulationGradientName, ": there must be 4 tables, but are ", tables.size());
  for (const at::Tensor& table : tables) {
    check_companion(kModulationGradientName, "a table", table, ws, {ws.size(1), ws.size(0), width}, at::kFloat);
  }
  return width;
}

at::Tensor modulation_gradient_decomposition(const at::Tensor& ws, at::TensorList weights, at::TensorList biases,
                                             at::TensorList energies, at::ArrayRef<double> gains,
                                             at::TensorList tables) {
  check_modulation_gradient(ws, weights, biases, energies, gains, tables);
  const at::Tensor result = ws.new_empty(ws.sizes());
  for (int64_t i = 0; i < ws.size(1); ++i) {
    const bool last = i + 1 == ws.size(1);
    const auto style_part = [&](int table) { return tables[table][i].narrow(1, 0, weights[i].size(0)); };
    const auto scale_part = [&](int table) {
      return tables[table][i].narrow(1, 0, last ? kLastLayerScales : energies[i].size(0));
    };
    const at::Tensor style = style_part(0), scale = scale_part(1), scale_gradient = scale_part(3);
    const auto [peak, largest] = biases[i].addmm(ws.select(1, i), weights[i].t()).abs().max(1, /*keepdim=*/true);
    at::Tensor gradient = style_part(2);
    if (!last) {
      const at::Tensor under_root = scale_gradient.mul(scale).mul(scale.div(gains[i]).square());
      gradient = gradient.sub(style.mul(under_root.mm(energies[i])));
    }
    gradient = gradient.div(peak.clamp_min(std::numeric_limits<float>::min()));
    at::Tensor peak_gradient = gradient.mul(style).sum(1, /*keepdim=*/true).neg();
    if (last) peak_gradient = peak_gradient.add(scale_gradient.sum(1, /*keepdim=*/true), gains[i]);
    result.select(1, i).copy_(
        gradient.scatter_add(1, largest, style.gather(1, largest).mul(peak_gradient)).mm(weights[i]));
  }
  return result;
}

const Operator kModulationGradient(
    kModulationGradientName,
    "(Tensor ws, Tensor[] weights, Tensor[] biases, Tensor[] energies, float[] gains, Tensor[] tables) -> Tensor",
    modulation_gradient_decomposition);

TensorPair modulation_with_gradients(const at::Tensor& ws, at::TensorList weights, at::TensorList biases,
                                     at::TensorList energies, at::ArrayRef<double> gains, double limit) {
  const ModulationTables t{weights.vec(), biases.vec(), energies.vec(), gains.vec(), limit};
  const auto run = [t](const Tensors& inputs) -> Tensors {
    const auto [styles, scales] = modulation(inputs[0], t);
    return {styles, scales};
  };
  const auto in_steps = [t](const Tensors& inputs) -> Tensors {
    const auto [styles, scales] =
        modulation_decomposition(inputs[0], t.weights, t.biases, t.energies, t.gains, t.limit);
    return {styles, scales};
  };
  const auto gradient = [t, run](const Tensors& inputs, const Tensors& gradients) -> Tensors {
    const Tensors results = run(inputs);
    const Tensors tables{results[0], results[1], gradients[0], gradients[1]};
    return {kModulationGradient(inputs[0], t.weights, t.biases, t.energies, t.gains, tables)};
  };
  Tensors inputs{ws};
  for (const at::TensorList list : {weights, biases, energies}) inputs.insert(inputs.end(), list.begin(), list.end());
  // The rule knows nothing of a scale that the limit has replaced.
  const Tensors results = differentiate(inputs, {std::isinf(limit) ? 1U : 0U, run, in_steps, gradient});
  return {results[0], results[1]};
}

const Operator kModulation(
    kModulationName,
    "(Tensor ws, Tensor[] weights, Tensor[] biases, Tensor[] energies, float[] gains, float limit) -> (Tensor, Tensor)",
    modulation_decomposition, modulation_with_gradients);

std::vector<ModulationLayer> layers_of(at::TensorList weights, at::TensorList biases, at::TensorList energies,
                                       at::ArrayRef<double> gains, Held& held) {
  std::vector<ModulationLayer> layers;
  for (size_t i = 0; i < weights.size(); ++i) {
    const bool last = i == energies.size();
    layers.push_back({.weight = held.floats(weights[i]),
                      .bias = held.floats(biases[i]),
                      .energy = last ? nullptr : held.floats(energies[i]),
                      .in = weights[i].size(0),
                      .out = last ? kLastLayerScales : energies[i].size(0),
                      .gain = static_cast<float>(gains[i])});
  }
  return layers;
}

Call<ModulationProblem, TensorPair> prepare_modulation(const at::Tensor& ws, at::TensorList weights,
                                                       at::TensorList biases, at::TensorList energies,
                                                       at::ArrayRef<double> gains, double limit) {
  const int64_t width = check_modulation_arguments(ws, weights, biases, energies, gains);
  const auto table = [&] { return ws.new_empty({ws.size(1), ws.size(0), width}); };
  const at::Tensor styles = table();
  const at::Tensor scales = table();
  Call<ModulationProblem, TensorPair> call;
  call.result = {styles, scales};
  call.problem = {.ws = map_of(ws.unsqueeze(2)),
                  .layers = layers_of(weights, biases, energies, gains, call.held),
                  .width = width,
                  .limit = static_cast<float>(limit),
                  .raw_styles = const_cast<float*>(call.held.floats(table())),
                  .styles = static_cast<float*>(address_of(styles)),
                  .scales = static_cast<float*>(address_of(scales))};
  return call;
}

Call<ModulationGradientProblem> prepare_modulation_gradient(const at::Tensor& ws, at::TensorList weights,
                                                            at::TensorList biases, at::TensorList energies,
                                                            at::ArrayRef<double> gains, at::TensorList tables) {
  const int64_t width = check_modulation_gradient(ws, weights, biases, energies, gains, tables);
  Call<ModulationGradientProblem> call;
  const auto held = [&](const at::Tensor& table) { return const_cast<float*>(call.held.floats(table)); };
  call.result = ws.new_empty(ws.sizes());
  call.problem = {.forward = {.ws = map_of(ws.unsqueeze(2)),
                              .layers = layers_of(weights, biases, energies, gains, call.held),
                              .width = width,
                              .limit = 0,
                              .raw_styles = held(ws.new_empty({ws.size(1), ws.size(0), 2, width})),
                              .styles = held(tables[0]),
                              .scales = held(tables[1])},
                  .style_gradients = held(tables[2]),
                  .scale_gradients = held(tables[3]),
                  .ws_gradient = static_cast<float*>(address_of(call.result))};
  return call;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_modulation, nullptr, GAN_CUDA_KERNEL(modulation)>(m, kModulationName);
  register_kernels<prepare_modulation_gradient, nullptr, GAN_CUDA_KERNEL(modulation_gradient)>(m,
                                                                                               kModulationGradientName);
}

}  // namespace detail

Modulation modulation(const at::Tensor& ws, const ModulationTables& tables) {
  auto [styles, scales] =
      detail::kModulation(ws, tables.weights, tables.biases, tables.energies, tables.gains, tables.limit);
  return {std::move(styles), std::move(scales)};
}

}  // namespace gan::ops
