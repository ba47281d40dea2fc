#include "ops/modulation.h"

#include <algorithm>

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

const Operator kModulation(
    kModulationName,
    "(Tensor ws, Tensor[] weights, Tensor[] biases, Tensor[] energies, float[] gains, float limit) -> (Tensor, Tensor)",
    modulation_decomposition);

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
                  .layers = {},
                  .width = width,
                  .limit = static_cast<float>(limit),
                  .raw_styles = const_cast<float*>(call.held.floats(table())),
                  .styles = static_cast<float*>(address_of(styles)),
                  .scales = static_cast<float*>(address_of(scales))};
  for (size_t i = 0; i < weights.size(); ++i) {
    const bool last = i == energies.size();
    call.problem.layers.push_back({.weight = call.held.floats(weights[i]),
                                   .bias = call.held.floats(biases[i]),
                                   .energy = last ? nullptr : call.held.floats(energies[i]),
                                   .in = weights[i].size(0),
                                   .out = last ? kLastLayerScales : energies[i].size(0),
                                   .gain = static_cast<float>(gains[i])});
  }
  return call;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_modulation, nullptr, GAN_CUDA_KERNEL(modulation)>(m, kModulationName);
}

}  // namespace detail

Modulation modulation(const at::Tensor& ws, const ModulationTables& tables) {
  auto [styles, scales] =
      detail::kModulation(ws, tables.weights, tables.biases, tables.energies, tables.gains, tables.limit);
  return {std::move(styles), std::move(scales)};
}

}  // namespace gan::ops
