#include "ops/cuda/tiled_conv/bindings.h"

#include <algorithm>
#include <cmath>

#include "ops/cuda/launch.h"
#include "ops/detail/conv_arguments.h"
#include "ops/detail/kernels.h"

namespace gan::ops::detail {
namespace {

/// `count` channels of a dense channels-last map, from `first` on.
Map channels_of(const at::Tensor& x, int64_t first, int64_t count) {
  Map map = map_of(x);
  map.data = static_cast<char*>(map.data) + first * x.element_size();
  map.stride_w = map.c;  // The tensor's own may be anything where a row has one pixel.
  map.c = count;
  return map;
}

Map all_of(const at::Tensor& x) { return channels_of(x, 0, x.size(1)); }

/// Runs the convolutions, whose last result is y, if the kernel takes them all.
OptionalTensor run_tiled(const std::vector<TiledConvProblem>& problems, const at::Tensor& y) {
  const c10::cuda::CUDAGuard guard(y.device());
  int64_t bytes = 0;
  for (const TiledConvProblem& problem : problems) {
    const int64_t own = cuda::tiled_conv_scratch(problem);
    if (own == 0) return std::nullopt;
    bytes += own;
  }
  const at::Tensor scratch = y.new_empty({bytes}, at::kByte);
  check_launch(cuda::tiled_convs(problems, scratch.data_ptr(), c10::cuda::getCurrentCUDAStream()), y.device());
  return y;
}

}  // namespace

OptionalTensor by_tiles(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  const int64_t side = weight.size(2);
  if (!is_channels_last(x) || (side != 1 && side != 3) || padding >= side) return std::nullopt;
  const int64_t growth = 2 * padding - side + 1;
  const at::Tensor y = empty_channels_last(x, weight.size(0), x.size(2) + growth, x.size(3) + growth);
  return run_tiled({{scalar_of("conv2d", x), all_of(x), all_of(y), map_of(weight), static_cast<int>(padding)}}, y);
}

OptionalTensor transposed_by_tiles(const at::Tensor& x, const at::Tensor& weight) {
  if (!is_channels_last(x) || weight.size(2) != 3) return std::nullopt;
  const at::Tensor y = empty_channels_last(x, weight.size(1), 2 * x.size(2) + 1, 2 * x.size(3) + 1);
  return run_tiled({{.scalar = scalar_of("conv2d", x),
                     .x = all_of(x),
                     .y = all_of(y),
                     .weight = map_of(weight.transpose(0, 1)),
                     .transposed = true}},
                   y);
}

OptionalTensor dense_block_by_tiles(const at::Tensor& x, at::TensorList weights, at::TensorList biases, double slope,
                                    double gain, const OptionalTensor& mask) {
  constexpr double kSmallestGain = 1e-6;  // The residual is divided by the gain, to start the last layer's sums.
  const auto whole_chunks = [](const at::Tensor& bias) {
    return bias.numel() % 32 == 0 && bias.is_contiguous() && reinterpret_cast<uintptr_t>(address_of(bias)) % 16 == 0;
  };
  if (x.scalar_type() != at::kHalf || !is_channels_last(x) || weights.size() > cuda::kMostTiledConvs ||
      !std::ranges::all_of(biases, whole_chunks) || std::abs(gain) < kSmallestGain) {
    return std::nullopt;
  }
  const at::Tensor grown = empty_channels_last(x, weights.back().size(1) - x.size(1), x.size(2), x.size(3));
  const at::Tensor y = empty_channels_last(x, x.size(1), x.size(2), x.size(3));
  Held held;
  const void* const dense_mask = held.dense(mask);
  std::vector<TiledConvProblem> layers;
  for (size_t i = 0; i < weights.size(); ++i) {
    const bool last = i + 1 == weights.size();
    const int64_t before = weights[i].size(1) - x.size(1);
    layers.push_back({.scalar = Scalar::kHalf,
                      .x = all_of(x),
                      .y = last ? all_of(y) : channels_of(grown, before, weights[i].size(0)),
                      .weight = map_of(weights[i]),
                      .padding = 1,
                      .dense = {.bias = address_of(biases[i]),
                                .grown = channels_of(grown, 0, before),
                                .slope = last ? 1 : static_cast<float>(slope),
                                .gain = last ? static_cast<float>(gain) : 1,
                                .residual = last,
                                .mask = dense_mask}});
  }
  return run_tiled(layers, y);
}

}  // namespace gan::ops::detail
