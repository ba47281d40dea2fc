#include "pipelines/generate/outline.h"

#include <algorithm>

#include "base/numpy_random.h"
#include "weights/checks.h"

namespace gan::pipelines {

Outline::Outline(const weights::GeneratorModel& model) : has_transform(std::holds_alternative<weights::StyleGan3Model>(model)) {
  std::visit(
      [this](const auto& kind) {
        origin = kind.origin;
        mapping = kind.architecture.mapping;
        num_ws = kind.architecture.num_ws();
        picture = weights::picture_shape(kind);
        has_mean_latent = kind.tensors.contains(weights::kMeanLatent);
        has_noise = std::ranges::any_of(kind.tensors,
                                        [](const auto& tensor) { return tensor.first.ends_with(".noise_const"); });
      },
      model);
}

std::optional<int64_t> Outline::label_of(const Shot& shot) const {
  if (mapping.c_dim == 0 || shot.offset_alone) return std::nullopt;
  if (const auto* const label = std::get_if<int64_t>(&shot.settings.label)) return *label;
  return NumpyRandom(shot.seed).below(static_cast<uint32_t>(mapping.c_dim));
}

}  // namespace gan::pipelines
