#include "models/make_generator.h"

#include <c10/core/InferenceMode.h>

#include "models/stylegan2/generator.h"
#include "models/stylegan3/generator.h"

namespace gan::models {

std::shared_ptr<Generator> make_generator(const weights::GeneratorModel& model, const Placement& placement) {
  const c10::InferenceMode ordinary_tensors(false);  // Autograd cannot save a tensor that inference mode has made.
  if (const auto* third = std::get_if<weights::StyleGan3Model>(&model)) {
    return std::make_shared<stylegan3::Generator>(*third, placement);
  }
  return std::make_shared<stylegan2::Generator>(std::get<weights::StyleGan2Model>(model), placement);
}

int64_t bytes_per_picture(const weights::GeneratorModel& model, at::ScalarType dtype) {
  if (const auto* third = std::get_if<weights::StyleGan3Model>(&model)) {
    return stylegan3::Generator::bytes_per_picture(third->architecture, dtype);
  }
  return stylegan2::Generator::bytes_per_picture(std::get<weights::StyleGan2Model>(model).architecture, dtype);
}

}  // namespace gan::models
