#include "weights/model.h"

#include <algorithm>

namespace gan::weights {

int64_t parameter_count(const Model& model) {
  int64_t count = 0;
  for (const auto& [name, tensor] : model.tensors) count += tensor.size();
  return count;
}

std::string family_name(const Model& model) {
  return std::ranges::any_of(model.architecture.layers, &StyleGan3Layer::radial) ? "StyleGAN3-R" : "StyleGAN3-T";
}

}  // namespace gan::weights
