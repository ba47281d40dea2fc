#include "weights_convert/stylegan2/mean_latent.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <future>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "base/numpy_random.h"
#include "base/system.h"
#include "base/text.h"

namespace gan::convert::stylegan2 {
namespace {

constexpr int64_t kLatents = 4096;
constexpr int64_t kMaxFeatures = 2048;

// The sums of 6 features of 16 latents take 12 of AVX's 16 registers.
constexpr int64_t kRows = 6;
constexpr int64_t kLanes = 16;

/// One feature of kLanes latents.
using Lanes = std::array<float, kLanes>;
/// All the features of kLanes latents. At a width of 512, a tile fits the L1 cache.
using Tile = std::vector<Lanes>;

struct Layer {
  const float *weight, *bias;
  int64_t out_features;
  float weight_gain, bias_gain;
};

/// The products of kRows rows of weights with the tile.
#ifndef __SANITIZE_THREAD__  // TSan would instrument the ifunc resolver, which runs before TSan has started.
[[gnu::target_clones("fma", "default")]]
#endif
void multiply(const std::array<const float*, kRows>& rows, const Tile& in, std::array<Lanes, kRows>& products) {
  constexpr int64_t kHalf = kLanes / 2;
  using Vector [[gnu::vector_size(kHalf * sizeof(float))]] = float;
  Vector sums[kRows][2] = {};
  for (size_t feature = 0; feature < in.size(); ++feature) {
    Vector low, high;
    std::memcpy(&low, in[feature].data(), sizeof low);
    std::memcpy(&high, in[feature].data() + kHalf, sizeof high);
    for (int64_t row = 0; row < kRows; ++row) {
      sums[row][0] += rows[row][feature] * low;
      sums[row][1] += rows[row][feature] * high;
    }
  }
  std::memcpy(products.data(), sums, sizeof sums);
}

Tile run_layer(const Layer& layer, const Tile& in) {
  Tile out(layer.out_features);
  for (int64_t first = 0; first < layer.out_features; first += kRows) {
    std::array<const float*, kRows> rows{};
    for (int64_t row = 0; row < kRows; ++row) {
      rows[row] = layer.weight + std::min(first + row, layer.out_features - 1) * in.size();
    }
    std::array<Lanes, kRows> products;
    multiply(rows, in, products);
    for (int64_t row = first; row < std::min(first + kRows, layer.out_features); ++row) {
      const float bias = layer.bias[row] * layer.bias_gain;
      for (int64_t lane = 0; lane < kLanes; ++lane) {
        const float value = products[row - first][lane] * layer.weight_gain + bias;
        out[row][lane] = std::numbers::sqrt2_v<float> * std::max(value, 0.2F * value);
      }
    }
  }
  return out;
}

std::vector<Tile> normalised_latents(int64_t z_dim) {
  NumpyRandom random(0);
  std::vector<Tile> tiles(kLatents / kLanes, Tile(z_dim));
  std::vector<float> z(z_dim);
  for (int64_t latent = 0; latent < kLatents; ++latent) {
    for (float& value : z) value = static_cast<float>(random.normal());
    const double squares = std::inner_product(z.begin(), z.end(), z.begin(), 0.0);
    const auto scale = static_cast<float>(1 / std::sqrt(squares / static_cast<double>(z_dim) + 1e-8));
    for (int64_t feature = 0; feature < z_dim; ++feature) {
      tiles[latent / kLanes][feature][latent % kLanes] = z[feature] * scale;
    }
  }
  return tiles;
}

void run_on_every_core(std::span<const Layer> layers, std::span<Tile> tiles) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < tiles.size(); index = next++) {
      for (const Layer& layer : layers) tiles[index] = run_layer(layer, tiles[index]);
    }
  };
  std::vector<std::future<void>> workers(usable_cores());
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace

std::optional<checkpoint::Array> mean_latent(const weights::Mapping& mapping, const checkpoint::Arrays& tensors) {
  std::vector<Layer> layers;
  for (const weights::DenseLayer& layer : mapping.layers) {
    if (std::max(layer.in_features, layer.out_features) > kMaxFeatures) return std::nullopt;
    const std::string module = concat("mapping.fc", layers.size());
    layers.push_back({tensors.at(module + ".weight").data.get(), tensors.at(module + ".bias").data.get(),
                      layer.out_features, static_cast<float>(layer.weight_gain), static_cast<float>(layer.bias_gain)});
  }
  std::vector<Tile> tiles = normalised_latents(mapping.z_dim);
  run_on_every_core(layers, tiles);

  std::vector<float> mean;
  for (int64_t feature = 0; feature < mapping.w_dim; ++feature) {
    double sum = 0;
    for (const Tile& tile : tiles) sum = std::accumulate(tile[feature].begin(), tile[feature].end(), sum);
    if (!std::isfinite(sum)) return std::nullopt;
    mean.push_back(static_cast<float>(sum / kLatents));
  }
  return checkpoint::make_array({mapping.w_dim}, std::move(mean));
}

}  // namespace gan::convert::stylegan2
