// A generator as other programs' classes hold it. Each function throws a ContentError that says why a class cannot.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "checkpoint/content_error.h"
#include "pipelines/convert/torch_save.h"
#include "weights/model.h"

namespace gan::convert {

struct Export {
  weights::AnyModel model;  ///< what the other program will compute, in our terms
  TorchDict content{};
  std::string constructor{};  ///< the Python call that builds a network into which the content loads
  std::vector<std::string> warnings{};
};

/// `target` is kToRosinality or kToStateDict.
Export export_for(const weights::AnyModel& model, std::string_view target);

Export for_rosinality(weights::StyleGan2Model model);
Export for_nvidia(weights::StyleGan2Model model);
Export for_nvidia(const weights::StyleGan3Model& model);

/// A block's 3x3 convolution.
struct FeatureLayer {
  std::string module;
  weights::StyleGan2Layer* settings;
  int64_t fan_in, side;
};

std::vector<FeatureLayer> feature_layers(weights::StyleGan2Architecture& architecture);

/// Gives a layer the target's epsilon of demodulation. Where its weights are so small that the change would show, they
/// are scaled to cancel it.
void set_epsilon(const FeatureLayer& layer, double epsilon, checkpoint::Arrays& tensors);

/// Whether two gains are equal but for rounding.
bool is_near(double gain, double other);

}  // namespace gan::convert
