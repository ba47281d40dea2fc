// StyleGAN2 and StyleGAN3 behind one interface, which follows NVIDIA's: a mapping network and a synthesis network.
#pragma once

#include <torch/nn/module.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "models/generator_info.h"
#include "models/mapping.h"
#include "models/noise_mode.h"
#include "models/placement.h"
#include "ops/to_pixels.h"

namespace gan::models {

/// Noise maps by their layers' names, such as "b8.conv0". Each is float32 [H,W], which a batch shares, or [N,1,H,W].
/// A layer multiplies its map by its own strength.
using NoiseMaps = std::map<std::string, at::Tensor>;

/// The noise that StyleGAN2 adds. StyleGAN3 has none, and ignores this.
struct Noise {
  NoiseMode mode = NoiseMode::kConst;
  at::Tensor seeds{};  ///< int64 [N], for NoiseMode::kRandom
  NoiseMaps maps{};    ///< a layer that has a map here takes it, whatever the mode
};

/// Every tensor that is passed in lies on the generator's device. A picture does not depend on the others of its batch.
/// The weights are buffers, so they take no gradients. A broken contract throws a c10::Error.
class Generator : public torch::nn::Module {
 public:
  const GeneratorInfo& info() const { return info_; }

  /// The type of the feature maps.
  at::ScalarType dtype() const { return dtype_; }

  /// Maps float32 z, [N,z_dim], to ws, [N,num_ws,w_dim]. `label` is one-hot, [N,c_dim], and may be undefined for a
  /// model without classes. The first `cutoff` rows, by default all, are truncated by `psi`.
  at::Tensor mapping(const at::Tensor& z, const at::Tensor& label = {}, double psi = 1,
                     std::optional<int64_t> cutoff = std::nullopt) const;
  /// Maps z with a truncation for each row of each picture: `psi` is float32 [N,num_ws], or [N,1] for one row alone.
  at::Tensor mapping(const at::Tensor& z, const at::Tensor& label, const at::Tensor& psi) const;

  /// Draws float32 ws as a float32 image, [N,C,H,W], whose nominal range is -1 to 1. It is differentiable in ws and in
  /// the noise maps. `transform` is float32 [N,3,3] from the picture's plane to the input's, or undefined for the
  /// identity; StyleGAN2 ignores it.
  ///
  /// With float16 maps the gradients pass through float16 too, so scale a small loss up, as in any mixed-precision
  /// training. A very uneven style costs accuracy there, and only a map that overflows gives NaN.
  at::Tensor synthesis(const at::Tensor& ws, const at::Tensor& transform = {}, const Noise& noise = {}) const;

  /// Runs the same layers as `synthesis`, and quantises the image to bytes in the last pass. A picture that float16
  /// cannot make accurately is marked as spoiled.
  ops::Pixels pixels(const at::Tensor& ws, const at::Tensor& transform = {}, const Noise& noise = {}) const;

  /// Copies of the model's own noise maps, which a projector starts from.
  virtual NoiseMaps const_noise() const { return {}; }

  /// The number of elements in one picture's largest feature map. Without gradients, two such maps live at once. A thin
  /// StyleGAN2 block that has no fused kernel on this card holds half a map more.
  virtual int64_t largest_map() const = 0;

 protected:
  /// The checked arguments of one call.
  struct SynthesisInputs {
    const at::Tensor& ws;
    at::Tensor transform;
    const Noise& noise;
    double largest_demodulation;  ///< a larger one becomes NaN
  };

  Generator(GeneratorInfo info, std::shared_ptr<Mapping> mapping, at::ScalarType dtype);

 private:
  SynthesisInputs checked(const at::Tensor& ws, const at::Tensor& transform, const Noise& noise,
                          double largest_demodulation) const;

  virtual at::Tensor float_image(const SynthesisInputs& inputs) const = 0;
  virtual ops::Pixels byte_image(const SynthesisInputs& inputs) const = 0;

  GeneratorInfo info_;
  std::shared_ptr<Mapping> mapping_;
  at::ScalarType dtype_;
};

}  // namespace gan::models
