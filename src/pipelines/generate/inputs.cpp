#include "pipelines/generate/inputs.h"

#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/numpy_random.h"

namespace gan::pipelines {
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

void fill_mapping_inputs(const Outline& model, const Shot& shot, float* z, float* label, float* truncation) {
  const PictureSettings& settings = shot.settings;
  if (shot.z.empty()) {
    NumpyRandom random(shot.seed);
    std::generate_n(z, model.mapping.z_dim, [&] { return random.normal(); });
  } else {
    std::ranges::copy(shot.z, z);
  }
  if (const auto index = model.label_of(shot)) label[*index] = 1;
  const int64_t truncated = std::min(settings.truncation_cutoff.value_or(model.num_ws), model.num_ws);
  std::fill_n(truncation, truncated, settings.truncation);
}

}  // namespace

std::vector<at::Tensor> make_inputs(const Outline& model, std::span<const Shot* const> shots, int64_t count,
                                    bool with_latents) {
  const at::Tensor z = at::zeros({count, model.mapping.z_dim});
  const at::Tensor label = at::zeros({count, model.mapping.c_dim});
  const at::Tensor truncation = at::ones({count, model.num_ws});
  const at::Tensor transform = at::zeros({count, 3, 3});
  const at::Tensor seeds = at::zeros({count}, at::kLong);
  const at::Tensor share = at::ones({count, 1, 1});
  const at::Tensor offset = at::zeros({with_latents ? count : 0, model.num_ws, model.mapping.w_dim});

  for (int64_t i = 0; i < count; ++i) {
    const Shot& shot = *shots[std::min(i, std::ssize(shots) - 1)];
    TORCH_CHECK(shot.z.empty() || std::ssize(shot.z) == model.mapping.z_dim, "z has ", shot.z.size(), " elements");
    TORCH_CHECK(shot.offset.empty() || (with_latents && std::ssize(shot.offset) == model.w_size()), "an offset of ",
                shot.offset.size(), " elements does not suit this network");
    if (shot.offset_alone) {
      *row(share, i) = 0;
    } else {
      fill_mapping_inputs(model, shot, row(z, i), row(label, i), row(truncation, i));
    }
    if (!shot.offset.empty()) std::ranges::copy(shot.offset, row(offset, i));
    std::ranges::copy(input_transform(shot.settings), row(transform, i));
    seeds.data_ptr<int64_t>()[i] = shot.seed;
  }
  if (with_latents) return {z, label, truncation, transform, seeds, share, offset};
  return {z, label, truncation, transform, seeds};
}

}  // namespace gan::pipelines
