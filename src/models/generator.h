// What StyleGAN2 and StyleGAN3 look like from outside.
#pragma once

#include <torch/nn/module.h>

#include <memory>

#include "models/mapping.h"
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
  /// Both or neither: w becomes offset + share * w, for float32 share [N,1,1] and offset [N,num_ws,w_dim].
  at::Tensor share{}, offset{};
};

struct Outputs {
  ops::Pixels pixels;
  at::Tensor ws;  ///< what `latents` gives
};

class Generator : public torch::nn::Module {
 public:
  /// A picture does not depend on the others of its batch. One that float16 cannot make accurately is marked spoiled.
  Outputs forward(const Inputs& inputs, const StepObserver& observer) const;

  /// Each picture's w, as float32 [N,num_ws,w_dim].
  at::Tensor latents(const Inputs& inputs) const;

  /// The elements of one picture's largest feature map. No more than two maps live at once.
  virtual int64_t largest_map() const = 0;

 protected:
  Generator(const weights::Weights& root, const weights::Mapping& mapping, at::Device device);

 private:
  virtual ops::Pixels synthesise(const at::Tensor& ws, const Inputs& inputs, const StepObserver& done) const = 0;

  std::shared_ptr<Mapping> mapping_;
};

}  // namespace gan::models
