#pragma once

#include <map>
#include <string>
#include <vector>

#include "weights/model.h"

namespace gan::models {

/// What a job needs to know of a generator, whatever its family, before the network is built.
struct GeneratorInfo {
  explicit GeneratorInfo(const weights::GeneratorModel& model);

  /// The number of elements in one picture's ws.
  int64_t w_size() const { return num_ws * w_dim; }

  std::string origin;  ///< what messages call the model
  int64_t z_dim = 0, c_dim = 0, w_dim = 0, num_ws = 0;
  int64_t parameters = 0;
  weights::PictureShape picture;
  bool has_mean_latent = false, has_noise = false, has_transform = false;
  /// The [height, width] of each noise map, by its layer's name, such as "b8.conv0".
  std::map<std::string, std::vector<int64_t>> noise_shapes;
};

}  // namespace gan::models
