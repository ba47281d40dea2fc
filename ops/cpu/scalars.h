// Maps a problem's Scalar to a C++ type.
#pragma once

#include <c10/util/BFloat16.h>
#include <c10/util/Half.h>

#include <type_traits>

#include "ops/detail/problems.h"

namespace gan::ops::cpu {

/// The type in which elements stored as T are computed.
template <typename T>
using RealFor = std::conditional_t<std::is_same_v<T, double>, double, float>;

/// Calls run.operator()<T>() with the type that `scalar` names.
template <typename Run>
void with_type(detail::Scalar scalar, const Run& run) {
  switch (scalar) {
    case detail::Scalar::kHalf:
      return run.template operator()<c10::Half>();
    case detail::Scalar::kBFloat16:
      return run.template operator()<c10::BFloat16>();
    case detail::Scalar::kFloat:
      return run.template operator()<float>();
    case detail::Scalar::kDouble:
      return run.template operator()<double>();
  }
}

}  // namespace gan::ops::cpu
