#include "weights/fixed/upscaler_plan.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "weights/checks.h"

namespace gan::weights {

UpscalerPlan upscaler_plan(FixedNetwork network, const checkpoint::Arrays& tensors) {
  // The number of layers named "body.N" and then `ending`, for N = 0, step, 2 * step and so on.
  const auto count = [&](int64_t step, const char* ending) {
    int64_t layers = 0;
    while (layers < kMaxLayers && tensors.contains(concat("body.", step * layers, ending))) ++layers;
    return layers;
  };
  if (network != FixedNetwork::kSrvggNet) {
    const int64_t groups = count(1, ".rdb1.conv1.weight");
    return {network == FixedNetwork::kUpsampler ? 2 : 4, groups > 0 ? groups : 23};
  }

  constexpr int64_t kLargestScale = 8;
  const int64_t convolutions = count(2, ".weight");
  if (convolutions < 2) return {4, 32};
  const auto outputs_of = [&](int64_t convolution) {
    const std::vector<int64_t>& shape = tensors.at(concat("body.", 2 * convolution, ".weight")).shape;
    return shape.empty() ? 1 : std::max<int64_t>(shape.front(), 1);
  };
  const int64_t scale = std::lround(std::sqrt(static_cast<double>(outputs_of(convolutions - 1)) / 3));
  return {std::clamp<int64_t>(scale, 1, kLargestScale), convolutions - 2, outputs_of(0)};
}

}  // namespace gan::weights
