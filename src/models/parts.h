// What the fixed networks are made of. Feature maps are channels-last throughout.
#pragma once

#include <torch/nn/module.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "models/forward_hook.h"
#include "ops/conv_layer.h"
#include "weights/weights.h"

namespace gan::models {

/// Where a part finds its weights, and the device and type that it puts them in.
struct Site {
  weights::Weights weights;
  at::TensorOptions options;

  Site operator/(const std::string& name) const { return {weights.scope(name), options}; }
  Site in_float32() const { return {weights, options.dtype(at::kFloat)}; }

  /// The tensor is converted on the device, since a GPU does that faster than the host.
  at::Tensor get(const std::string& name) const { return weights.get(name).to(options.device()).to(options); }
};

class Part : public torch::nn::Module {
 public:
  const std::string& path() const { return path_; }

 protected:
  explicit Part(const Site& site) : path_(site.weights.name()) {}

  /// Builds and registers a `Child(site, arguments...)`.
  template <typename Child, typename... Arguments>
  std::shared_ptr<Child> add(const Site& site, const Arguments&... arguments) {
    return register_module(without_dots(site.weights.name()), std::make_shared<Child>(site, arguments...));
  }

  /// Places and registers the tensor of that name.
  at::Tensor keep(const Site& site, const std::string& name);

  /// Shows the part's output to the forward hook, and returns it.
  at::Tensor hooked(at::Tensor output) const { return observed(path_, "", std::move(output)); }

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

/// A convolution's weight and bias, placed, with the batch norm that follows it folded in.
at::Tensor folded_weight(const Site& site, const std::optional<Site>& batch_norm, double epsilon = 1e-5);
at::Tensor folded_bias(const Site& site, const std::optional<Site>& batch_norm, double epsilon = 1e-5);

struct ConvolutionOptions {
  std::optional<Site> batch_norm = std::nullopt;  ///< follows the convolution, and is folded into its weights
  double slope = 1;                               ///< of a leaky ReLU at the end
  ops::ConvGeometry geometry{};
};

/// A convolution, which is depthwise if its filters have one channel.
class Convolution : public Layer {
 public:
  explicit Convolution(const Site& site, const ConvolutionOptions& options = {});

  at::Tensor forward(const at::Tensor& x) const override { return hooked(with({x}, {}).map); }

  /// Adds its own bias and slope to the caller's steps.
  ops::Features with(const ops::Features& x, ops::ConvSteps steps) const;

  /// Convolves with no bias and no activation, for a caller that leaves the bias to its next step.
  ops::Features filter(const ops::Features& x, const ops::ConvSteps& steps) const { return layer_(x, steps); }
  const at::Tensor& bias() const { return bias_; }

 private:
  ops::ConvLayer layer_;
  at::Tensor bias_;
  double slope_;
};

}  // namespace gan::models
