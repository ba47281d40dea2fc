#include "models/faces/parts.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/reflection_pad2d.h>
#include <ATen/ops/upsample_nearest2d.h>
#include <ATen/ops/zeros.h>

#include <utility>

#include "ops/bias_act.h"
#include "ops/conv2d.h"

namespace gan::models {
namespace {

constexpr auto kChannelsLast = at::MemoryFormat::ChannelsLast;

thread_local const Taps* active_taps = nullptr;

}  // namespace

Taps::Taps(Observer observer) : observer_(std::move(observer)), before_(std::exchange(active_taps, this)) {}

Taps::~Taps() { active_taps = before_; }

at::Tensor Taps::show(const std::string& name, at::Tensor result) {
  if (active_taps) active_taps->observer_(name, result);
  return result;
}

at::Tensor Part::keep(const Site& site, const std::string& name) {
  return register_buffer(without_dots(site.weights.scope(name).name()), site.weights.get(name).to(site.options));
}

std::string Part::without_dots(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

at::Tensor forward_all(const Layers& layers, at::Tensor x) {
  for (const auto& layer : layers) x = layer->forward(x);
  return x;
}

Convolution::Convolution(const Site& site, const ConvolutionOptions& options)
    : Layer(site), slope_(options.slope), stride_(options.stride), padding_(options.padding) {
  at::Tensor weight = site.weights.get("weight");
  at::Tensor bias = site.weights.has("bias") ? site.weights.get("bias") : at::zeros({weight.size(0)});
  if (options.batch_norm) {
    const weights::Weights& norm = options.batch_norm->weights;
    const at::Tensor gain = norm.get("weight").mul(norm.get("running_var").add(1e-5).rsqrt());
    weight = weight.mul(gain.view({-1, 1, 1, 1}));
    bias = bias.sub(norm.get("running_mean")).mul(gain).add(norm.get("bias"));
  }
  weight_ = register_buffer("weight", weight.to(site.options).contiguous(kChannelsLast));
  bias_ = register_buffer("bias", bias.to(site.options));
}

at::Tensor Convolution::filter(const at::Tensor& x) const {
  const int64_t half = weight_.size(2) / 2;
  at::Tensor padded = x;
  if (padding_ == Padding::kReflection) padded = at::reflection_pad2d(x, {half, half, half, half});
  if (padding_ == Padding::kZerosAfter) padded = at::constant_pad_nd(x, {0, 1, 0, 1});
  padded = padded.contiguous(kChannelsLast);
  const int64_t zeros = padding_ == Padding::kZeros ? half : 0;
  const int64_t groups = weight_.size(1) == 1 ? x.size(1) : 1;
  if (stride_ == 1 && groups == 1) return ops::conv2d(padded, weight_, zeros);
  return at::conv2d(padded, weight_, {}, stride_, at::IntArrayRef{zeros}, 1, groups);
}

at::Tensor Convolution::forward(const at::Tensor& x) const {
  if (!slope_) return tapped(filter(x).add_(bias_.view({-1, 1, 1})));
  return tapped(ops::bias_act(filter(x), bias_, {.act = "lrelu", .alpha = slope_, .gain = 1}));
}

at::Tensor doubled(const at::Tensor& x) { return at::upsample_nearest2d(x, {2 * x.size(2), 2 * x.size(3)}); }

}  // namespace gan::models
