#include "runtime/picture_network.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "ops/reference.h"
#include "runtime/float32_fallback.h"

namespace gan::runtime {
namespace {

bool is_finite(const at::Tensor& values) { return std::isfinite(values.sum().item<double>()); }

}  // namespace

PictureNetwork with_float32_fallback(const NetworkBuilder& build, at::ScalarType type, const Options& options,
                                     const std::string& origin) {
  const auto fallback = std::make_shared<Float32Fallback<PictureNetwork>>(
      type, options.deterministic, origin, [build] { return std::make_unique<PictureNetwork>(build(at::kFloat)); });
  return [fast = build(type), fallback, reference = options.reference_ops](const at::Tensor& pictures) {
    const ops::ReferenceScope scope(reference);
    if (fallback->for_good()) return fallback->network()(pictures);
    at::Tensor result = fast(pictures);
    if (!fallback->applies()) return result;
    const bool all_finite = is_finite(result);
    for (int64_t i = 0; i < result.size(0); ++i) {
      const bool spoiled = !all_finite && !is_finite(result[i]);
      if (spoiled) result[i].copy_(fallback->network()(pictures.narrow(0, i, 1))[0]);
      if (!spoiled || is_finite(result[i])) fallback->count(spoiled);
    }
    return result;
  };
}

void require_finite(const at::Tensor& values, const char* network) {
  if (is_finite(values)) return;
  throw UserError(
      concat("the ", network, " gave values that are not finite, even in fp32. Use another copy of the weights."));
}

}  // namespace gan::runtime
