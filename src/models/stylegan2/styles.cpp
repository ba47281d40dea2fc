#include "models/stylegan2/styles.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/tensor.h>

#include <cmath>

#include "base/text.h"
#include "models/forward_hook.h"

namespace gan::models::stylegan2 {
namespace {

/// ops::modulation adds nothing under its root. So each style gets one more entry, which is always this.
constexpr double kConstantEntry = 1e-10;

}  // namespace

int64_t padded_channels(int64_t channels) { return (channels + 7) / 8 * 8; }

at::Tensor padded_to(const at::Tensor& tensor, at::IntArrayRef sizes) {
  if (tensor.sizes().slice(0, sizes.size()) == sizes) return tensor;
  std::vector<int64_t> margins(2 * tensor.dim());
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis)
    margins.end()[-1 - 2 * axis] = sizes[axis] - tensor.size(axis);
  return at::constant_pad_nd(tensor, margins);
}

Styles::Added Styles::add_convolution(const weights::Weights& weights, int64_t row, double epsilon) {
  const at::Tensor stored = weights.get("weight");
  const at::Tensor weight = padded_to(stored, {padded_channels(stored.size(0)), padded_channels(stored.size(1))});
  const at::Tensor squares = weight.square().sum({2, 3});
  // Filters get unit length. One of zeros stays so, and then needs a scale that is merely finite.
  const at::Tensor lengths = squares.sum(1, /*keepdim=*/true);
  const at::Tensor dead = lengths.eq(0);
  lengths.masked_fill_(dead, 1);
  const at::Tensor energy = squares.div(lengths).masked_fill_(dead, 1);
  return {weight.mul(lengths.rsqrt().view({-1, 1, 1, 1})),
          add(weights, row, energy, lengths.reciprocal().mul(epsilon), 1)};
}

Styles::Added Styles::add_rgb(const weights::Weights& weights, int64_t row) {
  const at::Tensor stored = weights.get("weight").flatten(1);
  const double peak = std::max(stored.abs().max().item<double>(), 1e-30);
  const at::Tensor weight = padded_to(stored.div(peak), {stored.size(0), padded_channels(stored.size(1))});
  return {weight, add(weights, row, weight.new_zeros(weight.sizes()), weight.new_ones({weight.size(0), 1}),
                      peak / std::sqrt(stored.size(1)))};
}

size_t Styles::add(const weights::Weights& weights, int64_t row, const at::Tensor& energy, const at::Tensor& floor,
                   double gain) {
  const auto keep = [&](const char* name, const at::Tensor& tensor) {
    return register_buffer(concat(name, rows_.size()), tensor.to(device_));
  };
  const at::Tensor affine = weights.get("affine.weight");
  const at::Tensor bias = padded_to(weights.get("affine.bias"), {energy.size(1) + 1});
  bias[-1].fill_(kConstantEntry);
  tables_.weights.push_back(keep("weight", padded_to(affine.div(std::sqrt(affine.size(1))), {bias.size(0)})));
  tables_.biases.push_back(keep("bias", bias));
  tables_.energies.push_back(keep("energy", at::cat({energy, floor.div(kConstantEntry * kConstantEntry)}, 1)));
  tables_.gains.push_back(gain);
  rows_.push_back(row);
  outputs_.push_back(energy.size(0));
  return rows_.size() - 1;
}

void Styles::close() {
  tables_.energies.pop_back();
  row_indices_ = register_buffer("rows", at::tensor(rows_).to(device_));
}

std::vector<LayerScales> Styles::forward(const at::Tensor& ws, double limit) const {
  ops::ModulationTables tables = tables_;
  tables.limit = limit;
  const ops::Modulation all = ops::modulation(ws.index_select(1, row_indices_), tables);
  // Taking the layers apart at once gives autograd one node to join their gradients in.
  const std::vector<at::Tensor> styles = observed("all", "styles", all.styles).unbind(), scales = all.scales.unbind();
  std::vector<LayerScales> result;
  result.reserve(rows_.size());
  for (int64_t i = 0; i < std::ssize(rows_); ++i) {
    result.push_back({styles[i].narrow(1, 0, tables_.biases[i].size(0) - 1), scales[i].narrow(1, 0, outputs_[i])});
  }
  return result;
}

}  // namespace gan::models::stylegan2
