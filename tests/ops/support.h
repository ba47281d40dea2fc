// Seeded arguments for the operators, and the comparison with their decompositions.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <random>

#include "ops/reference.h"
#include "tests/support/devices.h"

namespace gan::test {

inline constexpr std::array kFloatingTypes{at::kHalf, at::kBFloat16, at::kFloat, at::kDouble};
inline constexpr std::array kActivations{"linear", "relu", "lrelu",    "tanh", "sigmoid",
                                         "elu",    "selu", "softplus", "swish"};

class Draw {
 public:
  explicit Draw(unsigned seed) : engine_(seed) {}

  int64_t between(int64_t low, int64_t high) { return std::uniform_int_distribution(low, high)(engine_); }
  bool coin() { return between(0, 1) == 1; }

  at::Tensor normal(at::IntArrayRef shape, at::Device device = at::kCPU, at::ScalarType type = at::kFloat) {
    const at::Tensor values = at::empty(shape, at::kFloat);
    std::generate_n(values.data_ptr<float>(), values.numel(), [&] { return normal_(engine_); });
    return values.to(device, type);
  }

  at::Tensor channels_last(at::IntArrayRef shape, at::Device device, at::ScalarType type) {
    return normal({shape[0], shape[2], shape[3], shape[1]}, device, type).permute({0, 3, 1, 2});
  }

  /// [N,C,H,W]: contiguous, channels-last, transposed, unaligned with gaps, or one sample repeated by a stride of 0.
  at::Tensor any_layout(at::IntArrayRef shape, at::Device device, at::ScalarType type) {
    const int64_t n = shape[0], c = shape[1], h = shape[2], w = shape[3];
    switch (between(0, 4)) {
      case 0:
        return normal(shape, device, type);
      case 1:
        return channels_last(shape, device, type);
      case 2:
        return normal({n, c, w, h}, device, type).transpose(2, 3);
      case 3:
        return normal({n, c, h, 2 * w + 1}, device, type).slice(3, 1, 2 * w + 1, 2);
      default:
        return normal({1, c, h, w}, device, type).expand(shape);
    }
  }

  /// None, separable or 2-D; on the CPU or on `device`.
  std::optional<at::Tensor> any_filter(at::Device device) {
    const at::Device home = coin() ? device : at::kCPU;
    const int64_t kind = between(0, 4);
    if (kind == 0) return std::nullopt;
    return kind <= 2 ? normal({between(1, 13)}, home) : normal({between(1, 7), between(1, 7)}, home);
  }

  /// Padding that may crop, but leaves `needed` pixels of a side of `size`.
  std::array<int64_t, 4> any_padding(int64_t width, int64_t height, int64_t needed) {
    const int64_t left = between(-9, 14), top = between(-9, 14);
    return {left, std::max(between(-9, 14), needed - width - left), top,
            std::max(between(-9, 14), needed - height - top)};
  }

 private:
  std::mt19937 engine_;
  std::normal_distribution<float> normal_;
};

template <typename Call>
auto by_decomposition(const Call& call) {
  const ops::ReferenceScope decompositions;
  return call();
}

/// The largest difference, as a share of the largest expected value. Infinite for another shape or a NaN.
inline double relative_error(const at::Tensor& actual, const at::Tensor& expected) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (actual.sizes() != expected.sizes()) return kInfinity;
  const at::Tensor wanted = expected.cpu().to(at::kDouble);
  const auto miss = actual.cpu().to(at::kDouble).sub(wanted).abs().max().item<double>();
  return std::isnan(miss) ? kInfinity : miss / std::max(wanted.abs().max().item<double>(), 1e-30);
}

/// One unit in the last place for the 16-bit types, which are rounded once; some sums' worth for the others.
inline double tolerance_of(at::ScalarType type) {
  return type == at::kHalf ? 0x1p-10 : type == at::kBFloat16 ? 0x1p-7 : type == at::kFloat ? 1e-5 : 1e-12;
}

template <typename... Parts>
auto Refuses(const Parts&... parts) {  // NOLINT(readability-identifier-naming): a matcher
  return testing::ThrowsMessage<c10::Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace gan::test
