#include <algorithm>
#include <bit>
#include <span>

#include "containers/content_error.h"
#include "weights/checks.h"

namespace gan::weights {
namespace {

using containers::Array;
using containers::Arrays;
using containers::ContentError;
using containers::excerpt;
using containers::list_text;

void add_dense(Shapes& shapes, const std::string& module, int64_t in_features, int64_t out_features) {
  shapes[module + ".weight"] = {out_features, in_features};
  shapes[module + ".bias"] = {out_features};
}

void add_mapping(Shapes& shapes, const Mapping& mapping) {
  shapes[kMeanLatent] = {mapping.w_dim};
  if (mapping.embed) add_dense(shapes, "mapping.embed", mapping.embed->in_features, mapping.embed->out_features);
  for (size_t index = 0; index < mapping.layers.size(); ++index) {
    const DenseLayer& layer = mapping.layers[index];
    add_dense(shapes, concat("mapping.fc", index), layer.in_features, layer.out_features);
  }
}

void add_input(Shapes& shapes, const StyleGan3Input& input, int64_t w_dim) {
  constexpr int64_t kRotationAndTranslation = 4;
  add_dense(shapes, "synthesis.input.affine", w_dim, kRotationAndTranslation);
  shapes["synthesis.input.weight"] = {input.channels, input.channels};
  shapes["synthesis.input.freqs"] = {input.channels, 2};
  shapes["synthesis.input.phases"] = {input.channels};
}

void add_layer(Shapes& shapes, const StyleGan3Layer& layer, int64_t w_dim) {
  const std::string module = "synthesis." + layer.name;
  add_dense(shapes, module + ".affine", w_dim, layer.in_channels);
  shapes[module + ".weight"] = {layer.out_channels, layer.in_channels, layer.kernel, layer.kernel};
  shapes[module + ".bias"] = {layer.out_channels};
  shapes[module + ".magnitude_ema"] = {};
  if (layer.up_taps > 1) shapes[module + ".up_filter"] = {layer.up_taps};
  if (layer.down_taps > 1) shapes[module + ".down_filter"] = std::vector(layer.radial ? 2 : 1, layer.down_taps);
}

void check_shapes(const Shapes& expected, const Arrays& tensors, std::string_view network, std::string_view cure) {
  for (const auto& [name, tensor] : tensors) {
    const auto shape = expected.find(name);
    if (shape == expected.end()) {
      throw ContentError("tensor ", excerpt(name), " is no part of ", network, ". ", cure);
    }
    if (tensor.shape != shape->second) {
      throw ContentError("tensor '", name, "' has shape ", list_text(tensor.shape), ", but the architecture needs ",
                         list_text(shape->second), ". ", cure);
    }
  }
  for (const auto& [name, shape] : expected) {
    if (!tensors.contains(name) && name != kMeanLatent) throw ContentError("tensor '", name, "' is missing. ", cure);
  }
}

/// Has no branch, so that it vectorises: adding one to an exponent of all ones carries into the sign.
bool is_finite(const Array& tensor) {
  constexpr uint32_t kExponent = 0x7F800000;
  constexpr uint32_t kExponentOne = 0x00800000;
  uint32_t carries = 0;
  for (const float value : std::span(tensor.data.get(), tensor.size())) {
    carries |= (std::bit_cast<uint32_t>(value) & kExponent) + kExponentOne;
  }
  return carries >> 31 == 0;
}

void check_values(const Arrays& tensors) {
  constexpr std::string_view kCure = "The file is damaged or its training diverged: use another copy or snapshot.";
  for (const auto& [name, tensor] : tensors) {
    if (!is_finite(tensor)) throw ContentError("tensor '", name, "' holds NaN or infinity. ", kCure);
    if (name.ends_with(".magnitude_ema") && *tensor.data <= 0) {
      throw ContentError("tensor '", name, "' is ", *tensor.data, ", but must be positive. ", kCure);
    }
    if (name.ends_with(".running_var") && std::ranges::min(std::span(tensor.data.get(), tensor.size())) < 0) {
      throw ContentError("tensor '", name, "' holds a negative variance. ", kCure);
    }
  }
}

}  // namespace

Shapes tensor_shapes(const StyleGan3Architecture& architecture) {
  Shapes shapes;
  add_mapping(shapes, architecture.mapping);
  add_input(shapes, architecture.input, architecture.mapping.w_dim);
  for (const StyleGan3Layer& layer : architecture.layers) add_layer(shapes, layer, architecture.mapping.w_dim);
  return shapes;
}

void check_tensors(const StyleGan3Architecture& architecture, const Arrays& tensors, std::string_view cure) {
  check_shapes(tensor_shapes(architecture), tensors, "this StyleGAN3 generator", cure);
  check_values(tensors);
}

void check_tensors(FaceNetwork network, const Arrays& tensors, std::string_view cure) {
  check_shapes(tensor_shapes(network), tensors, names_of(network).title, cure);
  check_values(tensors);
}

}  // namespace gan::weights
