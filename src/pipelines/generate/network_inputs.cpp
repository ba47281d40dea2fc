#include "pipelines/generate/network_inputs.h"

#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/numpy_random.h"

namespace gan::generate {
namespace {

/// The inverse of [[cos, sin, x], [-sin, cos, y], [0, 0, 1]].
std::array<double, 9> input_transform(const PictureSettings& settings) {
  const double angle = std::fmod(settings.rotate, 360) * std::numbers::pi / 180;
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  const double x = settings.translate_x;
  const double y = settings.translate_y;
  return {c, -s, s * y - c * x, s, c, -s * x - c * y, 0, 0, 1};
}

float* row(const at::Tensor& tensor, int64_t i) { return tensor.data_ptr<float>() + i * tensor.stride(0); }

void fill_mapping_inputs(const models::GeneratorInfo& model, const Sample& sample, float* z, float* label,
                         float* truncation) {
  const PictureSettings& settings = sample.settings;
  if (sample.z.empty()) {
    NumpyRandom random(sample.seed);
    std::generate_n(z, model.z_dim, [&] { return random.normal(); });
  } else {
    std::ranges::copy(sample.z, z);
  }
  if (!sample.label_vector.empty()) {
    std::ranges::copy(sample.label_vector, label);
  } else if (const auto index = sample.label(model.c_dim)) {
    label[*index] = 1;
  }
  const int64_t truncated = std::min(settings.truncation_cutoff.value_or(model.num_ws), model.num_ws);
  std::fill_n(truncation, truncated, settings.truncation);
}

}  // namespace

std::vector<at::Tensor> network_inputs(const models::GeneratorInfo& model, std::span<const Sample* const> samples,
                                       int64_t count, bool with_latents) {
  const at::Tensor z = at::zeros({count, model.z_dim}, at::kFloat);
  const at::Tensor label = at::zeros({count, model.c_dim}, at::kFloat);
  const at::Tensor truncation = at::ones({count, model.num_ws}, at::kFloat);
  const at::Tensor transform = at::zeros({count, 3, 3}, at::kFloat);
  const at::Tensor seeds = at::zeros({count}, at::kLong);
  const at::Tensor share = at::ones({count, 1, 1}, at::kFloat);
  const at::Tensor offset = at::zeros({with_latents ? count : 0, model.num_ws, model.w_dim}, at::kFloat);

  for (int64_t i = 0; i < count; ++i) {
    const Sample& sample = *samples[std::min(i, std::ssize(samples) - 1)];
    TORCH_CHECK(sample.z.empty() || std::ssize(sample.z) == model.z_dim, "z has ", sample.z.size(), " elements");
    TORCH_CHECK(sample.offset.empty() || (with_latents && std::ssize(sample.offset) == model.w_size()), "an offset of ",
                sample.offset.size(), " elements does not suit this network");
    if (sample.offset_alone) {
      *row(share, i) = 0;
    } else {
      fill_mapping_inputs(model, sample, row(z, i), row(label, i), row(truncation, i));
    }
    if (!sample.offset.empty()) std::ranges::copy(sample.offset, row(offset, i));
    std::ranges::copy(input_transform(sample.settings), row(transform, i));
    seeds.data_ptr<int64_t>()[i] = sample.seed;
  }
  if (with_latents) return {z, label, truncation, transform, seeds, share, offset};
  return {z, label, truncation, transform, seeds};
}

std::vector<at::Tensor> noise_inputs(const models::GeneratorInfo& model, std::span<const Sample* const> samples,
                                     int64_t count) {
  std::vector<at::Tensor> maps;
  for (const auto& [layer, shape] : model.noise_shapes) {
    const at::Tensor& batch = maps.emplace_back(at::zeros({count, 1, shape[0], shape[1]}));
    for (int64_t i = 0; i < std::ssize(samples); ++i)
      std::ranges::copy(samples[i]->noise->at(layer).values(), row(batch, i));
  }
  return maps;
}

}  // namespace gan::generate
