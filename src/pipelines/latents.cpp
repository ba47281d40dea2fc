#include "pipelines/latents.h"

#include <ATen/ops/ones.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "base/log.h"
#include "base/numpy_random.h"
#include "base/text.h"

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

void check_label(const Outline& model, const PictureSettings& settings) {
  const int64_t classes = model.mapping.c_dim;
  const bool given = !std::holds_alternative<std::monostate>(settings.label);
  if (classes == 0) {
    if (given) log::info("--class has no effect: this model has no classes.");
    return;
  }
  const auto* const label = std::get_if<int64_t>(&settings.label);
  if (!given || (label != nullptr && (*label < 0 || *label >= classes))) {
    throw UserError(concat(model.origin, ": this model ", given ? concat("has no class ", *label) : "needs a class",
                           ". Pass --class with a number from 0 to ", classes - 1, ", or --class random."));
  }
}

}  // namespace

void check_settings(const Outline& model, const PictureSettings& settings) {
  check_label(model, settings);
  if (settings.noise_mode && !model.has_noise) log::info("--noise-mode has no effect: this model adds no noise.");
  if ((settings.translate_x != 0 || settings.translate_y != 0 || settings.rotate != 0) && !model.has_transform) {
    log::info("--translate and --rotate have no effect: they are for StyleGAN3.");
  }
  if (settings.truncation != 1 && !model.has_mean_latent) {
    throw UserError(concat(model.origin, ": it has no mapping.w_avg to truncate toward. Leave --truncation out."));
  }
}

std::optional<int64_t> label_of(const weights::Mapping& mapping, const PictureSettings& settings, uint32_t seed) {
  if (mapping.c_dim == 0) return std::nullopt;
  if (const auto* const label = std::get_if<int64_t>(&settings.label)) return *label;
  return NumpyRandom(seed).below(static_cast<uint32_t>(mapping.c_dim));
}

std::vector<at::Tensor> make_inputs(const Outline& model, const PictureSettings& settings,
                                    std::span<const uint32_t> seeds) {
  const weights::Mapping& mapping = model.mapping;
  const auto count = static_cast<int64_t>(seeds.size());
  const int64_t rows = model.num_ws;
  const at::Tensor z = at::zeros({count, mapping.z_dim});
  const at::Tensor label = at::zeros({count, mapping.c_dim});
  const at::Tensor truncation = at::ones({count, rows});
  const at::Tensor transform = at::zeros({count, 3, 3});
  const auto row = [](const at::Tensor& tensor, int64_t i) { return tensor.data_ptr<float>() + i * tensor.stride(0); };

  for (int64_t i = 0; i < count; ++i) {
    NumpyRandom random(seeds[i]);
    std::generate_n(row(z, i), mapping.z_dim, [&] { return random.normal(); });
    if (const auto index = label_of(mapping, settings, seeds[i])) row(label, i)[*index] = 1;
    std::fill_n(row(truncation, i), std::min(settings.truncation_cutoff.value_or(rows), rows), settings.truncation);
    std::ranges::copy(input_transform(settings), row(transform, i));
  }
  return {z, label, truncation, transform, at::tensor(std::vector<int64_t>(seeds.begin(), seeds.end()))};
}

}  // namespace gan::pipelines
