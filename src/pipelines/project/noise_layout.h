#pragma once

#include <string>
#include <vector>

#include "models/generator.h"

namespace gan::project {

/// All of StyleGAN2's noise maps as one vector for each picture, [N,size()], with the largest maps first. Maps of one
/// size lie together, so that a step costs a few kernels for each size and not for each map.
class NoiseLayout {
 public:
  explicit NoiseLayout(const models::GeneratorInfo& model);

  int64_t size() const;

  /// Joins one picture's maps, each [H,W], into [1,size()].
  at::Tensor joined(const models::NoiseMaps& maps) const;

  /// Views of the maps, each [N,1,H,W].
  models::NoiseMaps maps_of(const at::Tensor& noise) const;

  /// NVIDIA's penalty on the likeness of neighbours, at every scale down to 8 pixels: [N]. It keeps the picture from
  /// leaking into the noise.
  at::Tensor penalty(const at::Tensor& noise) const;

  /// Gives each map a mean of 0 and a mean square of 1, in place.
  void normalise(const at::Tensor& noise) const;

 private:
  struct Group {
    int64_t height, width;
    std::vector<std::string> layers;

    int64_t size() const { return std::ssize(layers) * height * width; }
  };

  /// Each group's maps as [N,layers,H,W].
  std::vector<at::Tensor> grouped(const at::Tensor& noise) const;

  std::vector<Group> groups_;
};

}  // namespace gan::project
