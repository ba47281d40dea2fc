#pragma once

#include <optional>

#include "models/generator.h"
#include "models/stylegan2/styles.h"
#include "ops/styled_act.h"

namespace gan::models::stylegan2 {

/// What every block needs of a batch.
struct Batch {
  std::vector<LayerScales> scales;
  const Noise& noise;
};

/// What goes from block to block.
struct State {
  at::Tensor map;       ///< already multiplied by the style of the next convolution
  at::Tensor unstyled;  ///< in a resnet, the map without that style
  at::Tensor image;     ///< float32; undefined before the first ToRGB
};

/// Whether a block's maps are float16 and have so few channels that moving them costs more than the convolutions. Each
/// convolution is then one step with the pass that follows it. A resnet adds its skip branch within those passes.
bool is_thin(const weights::StyleGan2Architecture& architecture, size_t index, bool float16);

/// One resolution: a convolution that doubles the map, a plain one, and perhaps a ToRGB.
class Block : public torch::nn::Module {
 public:
  Block(const weights::StyleGan2Model& model, size_t index, const Placement& placement, Styles& styles);

  /// `next` is null for the last block.
  State forward(State state, const Block* next, const Batch& batch) const;

  /// The style by which the block's input must have been multiplied.
  const at::Tensor& first_style(const Batch& batch) const;

  /// Adds the noise maps of the block's layers to `maps`.
  void list_const_noise(NoiseMaps& maps) const;

 private:
  struct Convolution {
    std::string name;  ///< such as "b8.conv0"
    weights::StyleGan2Layer layer;
    size_t index = 0;  ///< of its scales among the batch's
    at::Tensor weight{}, bias{};
    double noise_strength = 0;
    at::Tensor const_noise{}, scaled_const_noise{};  ///< before and after the strength; undefined without noise
  };

  struct Rgb {
    size_t index;
    at::Tensor weight, bias;
    std::optional<double> clamp;
  };

  std::optional<at::Tensor> noise_of(const Convolution& conv, const Batch& batch) const;
  ops::StyledActivation activation_of(const Convolution& conv, const Batch& batch) const;
  std::optional<ops::StyledRgb> rgb_over(const at::Tensor& image, const Batch& batch) const;
  at::Tensor upsampled(const at::Tensor& x) const;
  at::Tensor doubled(at::Tensor x, const Batch& batch) const;
  State with_residual(const at::Tensor& x, const State& before, const std::optional<at::Tensor>& next_style,
                      const Batch& batch) const;

  std::string name_;
  int64_t height_, width_;
  bool resnet_, thin_;
  std::optional<Convolution> conv0_;
  Convolution conv1_;
  std::optional<Rgb> rgb_;
  at::Tensor filter_, skip_;
};

}  // namespace gan::models::stylegan2
