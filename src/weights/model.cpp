#include "weights/model.h"

#include <algorithm>

namespace gan::weights {

std::string family_name(const FaceModel& model) { return std::string(names_of(model.architecture).title); }

std::string family_name(const Model& model) {
  return std::ranges::any_of(model.architecture.layers, &StyleGan3Layer::radial) ? "StyleGAN3-R" : "StyleGAN3-T";
}

}  // namespace gan::weights
