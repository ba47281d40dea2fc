// What StyleGAN2 and StyleGAN3 look like from outside.
#pragma once

#include <torch/nn/module.h>

#include "models/step.h"
#include "ops/to_pixels.h"

namespace gan::models {

/// A batch of pictures to make.
struct Inputs {
  at::Tensor z;           ///< float32 [N,z_dim]
  at::Tensor label;       ///< float32 [N,c_dim], one-hot
  at::Tensor truncation;  ///< float32 [N,num_ws]
  at::Tensor transform;   ///< float32 [N,3,3], from the picture's plane to the input's; for StyleGAN3
  at::Tensor seeds;       ///< int64 [N]; for StyleGAN2's random noise
};

class Generator : public torch::nn::Module {
 public:
  /// A picture does not depend on the others of its batch. One that float16 cannot make accurately is marked spoiled.
  virtual ops::Pixels forward(const Inputs& inputs, const StepObserver& observer) const = 0;

  /// The elements of one picture's largest feature map. No more than two maps live at once.
  virtual int64_t largest_map() const = 0;
};

}  // namespace gan::models
