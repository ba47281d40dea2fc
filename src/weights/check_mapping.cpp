#include "weights/checks.h"
#include "weights/rules.h"

namespace gan::weights {
namespace {

void check_dense(const DenseLayer& layer, int64_t in_features, const Rules& rules) {
  rules.equal("in_features", layer.in_features, in_features, "the width of what it is given");
  rules.within("out_features", layer.out_features, 1, kMaxWidth);
  rules.positive("weight_gain", layer.weight_gain);
  rules.positive("bias_gain", layer.bias_gain);
  rules.known_activation(layer.activation);
}

}  // namespace

void check_mapping(const Mapping& mapping, std::string_view cure) {
  const Rules rules("mapping", cure);
  rules.within("z_dim", mapping.z_dim, 1, kMaxWidth);
  rules.within("c_dim", mapping.c_dim, 0, kMaxWidth);
  rules.within("the number of layers", std::ssize(mapping.layers), 1, kMaxLayers);
  rules.require(mapping.embed.has_value() == (mapping.c_dim > 0), "embed must be there exactly when c_dim is above 0");

  int64_t features = mapping.z_dim;
  if (mapping.embed) {
    check_dense(*mapping.embed, mapping.c_dim, Rules("mapping.embed", cure));
    features += mapping.embed->out_features;
  }
  for (size_t index = 0; index < mapping.layers.size(); ++index) {
    check_dense(mapping.layers[index], features, Rules(concat("mapping.fc", index), cure));
    features = mapping.layers[index].out_features;
  }
  rules.equal("w_dim", mapping.w_dim, features, "the width of its last layer");
}

}  // namespace gan::weights
