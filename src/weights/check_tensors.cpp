#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "checkpoint/content_error.h"
#include "weights/checks.h"

namespace gan::weights {
namespace {

using checkpoint::Array;
using checkpoint::Arrays;
using checkpoint::ContentError;
using checkpoint::excerpt;
using checkpoint::list_text;

void check_shapes(const Shapes& expected, const Arrays& tensors, std::string_view network, std::string_view cure) {
  for (const auto& [name, tensor] : tensors) {
    const auto shape = expected.find(name);
    if (shape == expected.end()) {
      throw ContentError("tensor ", excerpt(name), " is no part of ", network, ". ", cure);
    }
    if (tensor.shape != shape->second) {
      throw ContentError("tensor '", name, "' has shape ", list_text(tensor.shape), ", but the architecture needs ",
                         list_text(shape->second), ". ", cure);
    }
  }
  for (const auto& [name, shape] : expected) {
    if (!tensors.contains(name) && name != kMeanLatent) throw ContentError("tensor '", name, "' is missing. ", cure);
  }
}

/// Tests for NaN and infinity without a branch, so that it vectorises: adding one to an exponent of all ones carries
/// into the sign bit.
bool is_finite(const Array& tensor) {
  constexpr uint32_t kExponent = 0x7F800000;
  constexpr uint32_t kExponentOne = 0x00800000;
  uint32_t carries = 0;
  for (const float value : tensor.values()) {
    carries |= (std::bit_cast<uint32_t>(value) & kExponent) + kExponentOne;
  }
  return carries >> 31 == 0;
}

/// Whether a filter's taps sum to 1, with a tolerance for taps that were rounded to bfloat16.
bool has_unit_sum(const Array& filter) {
  return std::abs(std::accumulate(filter.data.get(), filter.data.get() + filter.size(), 0.0) - 1) < 0.01;
}

void check_values(const Arrays& tensors) {
  constexpr std::string_view kCure = "The file is damaged or its training diverged: use another copy or snapshot.";
  for (const auto& [name, tensor] : tensors) {
    if (!is_finite(tensor)) throw ContentError("tensor '", name, "' holds NaN or infinity. ", kCure);
    if (name.ends_with(".magnitude_ema") && *tensor.data <= 0) {
      throw ContentError("tensor '", name, "' is ", *tensor.data, ", but must be positive. ", kCure);
    }
    if (name.ends_with(".resample_filter") && !has_unit_sum(tensor)) {
      throw ContentError("the taps of '", name, "' do not add up to 1. ", kCure);
    }
    if (name.ends_with(".running_var") && std::ranges::min(tensor.values()) < 0) {
      throw ContentError("tensor '", name, "' holds a negative variance. ", kCure);
    }
  }
}

}  // namespace

void check_tensors(const StyleGan3Architecture& architecture, const Arrays& tensors, std::string_view cure) {
  check_shapes(tensor_shapes(architecture), tensors, "this StyleGAN3 generator", cure);
  check_values(tensors);
}

void check_tensors(const StyleGan2Architecture& architecture, const Arrays& tensors, std::string_view cure) {
  check_shapes(tensor_shapes(architecture), tensors, "this StyleGAN2 generator", cure);
  check_values(tensors);
}

void check_tensors(FixedNetwork network, const Arrays& tensors, std::string_view cure) {
  check_shapes(tensor_shapes(network, tensors), tensors, names_of(network).title, cure);
  check_values(tensors);
}

}  // namespace gan::weights
