#include "models/generator_info.h"

#include "weights/checks.h"

namespace gan::models {

GeneratorInfo::GeneratorInfo(const weights::GeneratorModel& model)
    : has_transform(std::holds_alternative<weights::StyleGan3Model>(model)) {
  std::visit(
      [this](const auto& kind) {
        origin = kind.origin;
        z_dim = kind.architecture.mapping.z_dim;
        c_dim = kind.architecture.mapping.c_dim;
        w_dim = kind.architecture.mapping.w_dim;
        num_ws = kind.architecture.num_ws();
        parameters = weights::parameter_count(kind);
        picture = weights::picture_shape(kind);
        has_mean_latent = kind.tensors.contains(weights::kMeanLatent);
        constexpr std::string_view kScope = "synthesis.", kNoise = ".noise_const";
        for (const auto& [name, tensor] : kind.tensors) {
          if (!name.ends_with(kNoise)) continue;
          noise_shapes[name.substr(kScope.size(), name.size() - kScope.size() - kNoise.size())] = tensor.shape;
        }
        has_noise = !noise_shapes.empty();
      },
      model);
}

}  // namespace gan::models
