// What the face networks are made of. Feature maps are channels-last throughout.
#pragma once

#include <torch/nn/module.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "weights/weights.h"

namespace gan::models {

/// While one lives, the parts that this thread runs show it their results, under their names in the checkpoint.
class Taps {
 public:
  using Observer = std::function<void(const std::string& name, const at::Tensor& result)>;

  explicit Taps(Observer observer);
  ~Taps();
  Taps(const Taps&) = delete;
  Taps& operator=(const Taps&) = delete;

  /// Returns `result`.
  static at::Tensor show(const std::string& name, at::Tensor result);

 private:
  Observer observer_;
  const Taps* before_;
};

/// Where a part finds its weights, and the device and type that it puts them in.
struct Site {
  weights::Weights weights;
  at::TensorOptions options;

  Site operator/(const std::string& name) const { return {weights.scope(name), options}; }
};

class Part : public torch::nn::Module {
 protected:
  explicit Part(const Site& site) : path_(site.weights.name()) {}

  /// Builds and registers a `Child(site, arguments...)`.
  template <typename Child, typename... Arguments>
  std::shared_ptr<Child> add(const Site& site, const Arguments&... arguments) {
    return register_module(without_dots(site.weights.name()), std::make_shared<Child>(site, arguments...));
  }

  /// Places and registers the tensor of that name.
  at::Tensor keep(const Site& site, const std::string& name);

  at::Tensor tapped(at::Tensor result) const { return Taps::show(path_, std::move(result)); }

 private:
  static std::string without_dots(std::string name);

  std::string path_;
};

/// A part from one map to the next.
class Layer : public Part {
 public:
  virtual at::Tensor forward(const at::Tensor& x) const = 0;

 protected:
  using Part::Part;
};

using Layers = std::vector<std::shared_ptr<Layer>>;

at::Tensor forward_all(const Layers& layers, at::Tensor x);

enum class Padding { kZeros, kReflection, kZerosAfter };

struct ConvolutionOptions {
  std::optional<Site> batch_norm = std::nullopt;  ///< follows the convolution, and is folded into its weights
  std::optional<double> slope = std::nullopt;     ///< of a leaky ReLU at the end
  int64_t stride = 1;
  /// Half the kernel on every side; or, with kZerosAfter, one pixel on the right and one below.
  Padding padding = Padding::kZeros;
};

/// Depthwise if its filters have one channel.
class Convolution : public Layer {
 public:
  explicit Convolution(const Site& site, const ConvolutionOptions& options = {});

  at::Tensor forward(const at::Tensor& x) const override;

  /// With no bias and no activation, for a caller that fuses those into its next step.
  at::Tensor filter(const at::Tensor& x) const;
  const at::Tensor& bias() const { return bias_; }

 private:
  at::Tensor weight_, bias_;
  std::optional<double> slope_;
  int64_t stride_;
  Padding padding_;
};

/// Repeats each pixel 2x2.
at::Tensor doubled(const at::Tensor& x);

}  // namespace gan::models
