#include "weights_convert/module_reader.h"

#include <algorithm>
#include <cmath>

namespace gan::convert {

using checkpoint::excerpt;
using weights::DenseLayer;

void require_axes(const std::string& name, const std::vector<int64_t>& shape, size_t axes) {
  if (shape.size() == axes && std::ranges::count(shape, 0) == 0) return;
  throw fork_or_damage("tensor ", excerpt(name), " has shape ", checkpoint::list_text(shape), ", but should have ",
                       axes, " axes, none of them empty");
}

const std::vector<int64_t>& ModuleReader::shape(const std::string& tensor, size_t axes) const {
  if (!has(tensor)) throw fork_or_damage("tensor ", excerpt(tensor), " is missing");
  require_axes(tensor, shapes_.at(tensor), axes);
  return shapes_.at(tensor);
}

Attributes ModuleReader::attributes(const std::string& module) const {
  return {*checkpoint_, network_->modules.contains(module) ? network_->modules.at(module) : nullptr, module};
}

weights::Mapping ModuleReader::read_mapping(double lr_multiplier, const std::string& activation) const {
  weights::Mapping mapping;
  const double multiplier = attributes("mapping").number("lr_multiplier").value_or(lr_multiplier);
  do {
    mapping.layers.push_back(read_dense(concat("mapping.fc", mapping.layers.size()), multiplier, activation));
  } while (has(concat("mapping.fc", mapping.layers.size(), ".weight")));
  mapping.w_dim = mapping.layers.back().out_features;
  mapping.z_dim = mapping.layers.front().in_features;
  if (has("mapping.embed.weight")) {
    mapping.embed = read_dense("mapping.embed", 1, "linear");
    mapping.c_dim = mapping.embed->in_features;
    mapping.z_dim -= mapping.embed->out_features;
  }
  return mapping;
}

void ModuleReader::require_plain_affine(const std::string& parent) const {
  const DenseLayer affine = read_dense(parent + ".affine", 1, "linear");
  const bool usual_gain = std::abs(affine.weight_gain * std::sqrt(affine.in_features) - 1) < 1e-6;
  if (!usual_gain || affine.bias_gain != 1 || affine.activation != "linear") {
    throw fork_or_damage(parent, ".affine has an activation or gains of its own");
  }
}

DenseLayer ModuleReader::read_dense(const std::string& module, double lr_multiplier,
                                    const std::string& activation) const {
  const Attributes own = attributes(module);
  const std::vector<int64_t>& weight = shape(module + ".weight", 2);
  const double multiplier = own.number("lr_multiplier").value_or(lr_multiplier);
  return {.in_features = weight[1],
          .out_features = weight[0],
          .weight_gain = own.number("weight_gain").value_or(multiplier / std::sqrt(weight[1])),
          .bias_gain = own.number("bias_gain").value_or(multiplier),
          .activation = own.text("activation").value_or(activation)};
}

}  // namespace gan::convert
