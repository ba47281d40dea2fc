#include "pipelines/outline.h"

#include <algorithm>

#include "weights/checks.h"

namespace gan::pipelines {

Outline::Outline(const weights::GeneratorModel& model) : has_transform(std::holds_alternative<weights::Model>(model)) {
  std::visit(
      [this](const auto& kind) {
        origin = kind.origin;
        mapping = kind.architecture.mapping;
        num_ws = kind.architecture.num_ws();
        picture = weights::picture_shape(kind);
        has_mean_latent = kind.tensors.contains(weights::kMeanLatent);
        has_noise = std::ranges::any_of(kind.tensors, [](const auto& tensor) { return tensor.first.ends_with(".noise_const"); });
      },
      model);
}

}  // namespace gan::pipelines
