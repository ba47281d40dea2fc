#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/files.h"
#include "checkpoint/array.h"
#include "weights/fixed/networks.h"
#include "weights/stylegan2_architecture.h"
#include "weights/stylegan3_architecture.h"

namespace gan::weights {

/// The checkpoint that a model came from. What is not known is empty.
struct Source {
  std::string name;                      ///< the file's name, without its folder
  std::string container;                 ///< "pickle", "torch zip", "torch legacy" or "safetensors"
  std::string sha256;                    ///< in hexadecimal; known only once the checkpoint has been converted
  std::optional<FileVersion> version{};  ///< of the file that this process read the tensors from; it is not stored
  std::string exported_to{};             ///< the `--to` with which `convert` wrote that file; it is not stored
};

/// A network in memory: its architecture, and its tensors under their original names.
template <typename Architecture>
struct ModelOf {
  std::string origin;  ///< its name in messages: a path, or a name such as "random:stylegan3-t-1024"
  Architecture architecture{};
  checkpoint::Arrays tensors;
  Source source{};
};

using StyleGan3Model = ModelOf<StyleGan3Architecture>;
using StyleGan2Model = ModelOf<StyleGan2Architecture>;
using FixedModel = ModelOf<FixedNetwork>;
using GeneratorModel = std::variant<StyleGan3Model, StyleGan2Model>;
using AnyModel = std::variant<StyleGan3Model, StyleGan2Model, FixedModel>;

// The members that every kind of model has.

inline std::string& origin_of(AnyModel& model) {
  return std::visit([](auto& kind) -> std::string& { return kind.origin; }, model);
}

inline Source& source_of(AnyModel& model) {
  return std::visit([](auto& kind) -> Source& { return kind.source; }, model);
}

/// The number of elements in all of a model's tensors, filters and running averages included.
template <typename Architecture>
int64_t parameter_count(const ModelOf<Architecture>& model) {
  int64_t count = 0;
  for (const auto& [name, tensor] : model.tensors) count += tensor.size();
  return count;
}

/// "StyleGAN3-T", or "StyleGAN3-R" where the filters are radial.
std::string family_name(const StyleGan3Model& model);
/// "StyleGAN2", whichever dialect it came in.
std::string family_name(const StyleGan2Model& model);
/// The network's title, such as "RetinaFace ResNet-50".
std::string family_name(const FixedModel& model);

/// The size and channel count of the pictures that a generator makes.
struct PictureShape {
  int64_t width = 0, height = 0, channels = 0;
};

PictureShape picture_shape(const StyleGan3Model& model);
PictureShape picture_shape(const StyleGan2Model& model);

/// The name that model.json gives these connections: "skip", "resnet" or "orig".
std::string_view connections_name(Connections connections);

}  // namespace gan::weights
