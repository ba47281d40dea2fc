#include "weights/model.h"

#include <algorithm>

namespace gan::weights {

std::string family_name(const FixedModel& model) { return std::string(names_of(model.architecture).title); }

std::string family_name(const StyleGan3Model& model) {
  return std::ranges::any_of(model.architecture.layers, &StyleGan3Layer::radial) ? "StyleGAN3-R" : "StyleGAN3-T";
}

std::string family_name(const StyleGan2Model&) { return "StyleGAN2"; }

PictureShape picture_shape(const StyleGan3Model& model) {
  const StyleGan3Layer& last = model.architecture.layers.back();
  return {last.out_size.width, last.out_size.height, last.out_channels};
}

PictureShape picture_shape(const StyleGan2Model& model) {
  const StyleGan2Architecture& architecture = model.architecture;
  return {architecture.width(), architecture.height(), architecture.image_channels};
}

std::string_view connections_name(Connections connections) {
  if (connections == Connections::kSkip) return "skip";
  return connections == Connections::kResnet ? "resnet" : "orig";
}

}  // namespace gan::weights
