// bias_act for one element, on the CPU and on CUDA.
#pragma once

#include <cmath>
#include <type_traits>

#include "ops/detail/problems.h"

#ifdef __CUDACC__
#define GAN_IN_KERNEL __device__ __forceinline__
#else
#define GAN_IN_KERNEL inline
#endif

namespace gan::ops::detail {

constexpr double kSeluScale = 1.0507009873554805;
constexpr double kSeluAlpha = 1.6732632423543772;

/// e to the power of -|v|, which cannot overflow.
template <typename F>
GAN_IN_KERNEL F decay(F v) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<F, float>) {
    // __expf would spend three more instructions on results under 1e-38.
    constexpr float kLog2OfE = 1.442695041F;
    float result = 0;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(-kLog2OfE * std::fabs(v)));
    return result;
  }
#endif
  return std::exp(-std::fabs(v));
}

/// 1 / v, for v from 1 to 2.
template <typename F>
GAN_IN_KERNEL F reciprocal(F v) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<F, float>) return __fdividef(1, v);
#endif
  return 1 / v;
}

/// The functions that lose their precision near zero if they are made of `decay`.
struct ExactMath {
  template <typename F>
  GAN_IN_KERNEL static F expm1(F v) {
    return std::expm1(v);
  }
  template <typename F>
  GAN_IN_KERNEL static F log1p(F v) {
    return std::log1p(v);
  }
  template <typename F>
  GAN_IN_KERNEL static F tanh(F v) {
    return std::tanh(v);
  }
};

/// An activation and its first two derivatives at one point. The compiler drops what is not used.
template <typename F>
struct Curve {
  F value, slope, curvature;
};

/// The curve of elu or selu at v.
template <Activation kActivation, typename Math, typename F>
GAN_IN_KERNEL Curve<F> exponential_unit_at(F v) {
  constexpr F kUpper = kActivation == Activation::kSelu ? kSeluScale : 1;
  constexpr F kLower = kActivation == Activation::kSelu ? kSeluScale * kSeluAlpha : 1;
  const F value = kLower * Math::expm1(v > 0 ? 0 : v);
  const F slope = kLower * decay(v);
  return {v > 0 ? kUpper * v : value, v > 0 ? kUpper : slope, v > 0 ? 0 : slope};
}

/// The curve of sigmoid, softplus or swish at v.
template <Activation kActivation, typename Math, typename F>
GAN_IN_KERNEL Curve<F> logistic_at(F v) {
  const F small = decay(v);
  const F larger = reciprocal(1 + small);
  const F rising = v < 0 ? small * larger : larger;  // the sigmoid
  const F falling = v < 0 ? larger : small * larger;
  const F bell = rising * falling;
  if (kActivation == Activation::kSigmoid) return {rising, bell, bell * (falling - rising)};
  if (kActivation == Activation::kSoftplus) return {(v > 0 ? v : 0) + Math::log1p(small), rising, bell};
  return {v * rising, rising + v * bell, bell * (2 + v * (falling - rising))};
}

/// The curve of any activation at v. Its value is NaN if v is.
template <Activation kActivation, typename Math, typename F>
GAN_IN_KERNEL Curve<F> curve_at(F v, F alpha) {
  if constexpr (kActivation == Activation::kLinear) {
    return {v, 1, 0};
  } else if constexpr (kActivation == Activation::kRelu) {
    return {v < 0 ? 0 : v, v > 0 ? F{1} : 0, 0};
  } else if constexpr (kActivation == Activation::kLRelu || kActivation == Activation::kFromResult) {
    return {v > 0 ? v : alpha * v, v > 0 ? 1 : alpha, 0};
  } else if constexpr (kActivation == Activation::kTanh) {
    const F value = Math::tanh(v);
    return {value, 1 - value * value, -2 * value * (1 - value * value)};
  } else if constexpr (kActivation == Activation::kElu || kActivation == Activation::kSelu) {
    return exponential_unit_at<kActivation, Math>(v);
  } else {
    return logistic_at<kActivation, Math>(v);
  }
}

/// With f(v) = clamp(gain * act(v)), gives f(v) for order 0, and otherwise `upstream` times that derivative of f.
template <typename F>
struct BiasActElement {
  F alpha, gain, clamp;

  template <Activation kActivation, int kOrder, typename Math = ExactMath>
  GAN_IN_KERNEL F at(F v, F upstream) const {
    const Curve<F> curve = curve_at<kActivation, Math>(v, alpha);
    const F y = gain * curve.value;
    if (kOrder == 0) return std::fabs(y) > clamp ? std::copysign(clamp, y) : y;
    const bool clamped = kActivation == Activation::kFromResult ? std::fabs(v) >= clamp : std::fabs(y) > clamp;
    return clamped ? 0 : upstream * gain * (kOrder == 1 ? curve.slope : curve.curvature);
  }
};

template <typename F>
BiasActElement<F> element_of(const BiasActProblem& p) {
  return {static_cast<F>(p.alpha), static_cast<F>(p.gain), static_cast<F>(p.clamp)};
}

/// Calls `run` with the activation as a std::integral_constant.
template <int kIndex = 0, typename Run>
GAN_IN_KERNEL void with_activation(Activation activation, const Run& run) {
  constexpr auto kCandidate = static_cast<Activation>(kIndex);
  if (activation == kCandidate) {
    run(std::integral_constant<Activation, kCandidate>{});
  } else if constexpr (kCandidate != Activation::kFromResult) {
    with_activation<kIndex + 1>(activation, run);
  }
}

}  // namespace gan::ops::detail
