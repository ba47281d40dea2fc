// The mapping network, which both StyleGAN families have.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gan::weights {

/// Computes gain * activation(x * transpose(weight) * weight_gain + bias * bias_gain), where gain is the
/// activation's default in bias_act.
struct DenseLayer {
  int64_t in_features = 0, out_features = 0;
  double weight_gain = 1, bias_gain = 1;
  std::string activation = "linear";
};

struct Mapping {
  int64_t z_dim = 0, c_dim = 0, w_dim = 0;
  std::optional<DenseLayer> embed;  ///< `mapping.embed`, where c_dim > 0
  std::vector<DenseLayer> layers;   ///< `mapping.fc0`, `mapping.fc1`, ...
};

}  // namespace gan::weights
