// Reference data as tensors, and their comparison. Needs the libraries gan_checkpoint and gan_media.
#pragma once

#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "base/numpy_random.h"
#include "checkpoint/safetensors.h"
#include "media/read_picture.h"

namespace gan::test {

/// All in float32.
inline std::map<std::string, at::Tensor> read_tensors(const std::filesystem::path& path) {
  std::map<std::string, at::Tensor> tensors;
  for (const auto& [key, array] : checkpoint::read_safetensors(path)) {
    tensors[key] = at::from_blob(const_cast<float*>(array.data.get()), array.shape, at::kFloat).clone();
  }
  return tensors;
}

/// [height, width, channels], in bytes or, for 16 bits, int32.
inline at::Tensor pixels_of(media::Picture picture) {
  const at::Tensor view = at::from_blob(picture.samples.data(), {picture.height, picture.width, picture.channels},
                                        picture.depth == 16 ? at::kUInt16 : at::kByte);
  return picture.depth == 16 ? view.to(at::kInt) : view.clone();
}

inline at::Tensor read_pixels(const std::filesystem::path& path) { return pixels_of(media::read_picture(path)); }

/// The 1024 values by which the references stand for a large tensor.
inline at::Tensor tap_of(const at::Tensor& tensor) {
  return tensor.cpu().take(at::arange(1024, at::kLong).mul(1000003).remainder(tensor.numel()));
}

/// The next values of NumPy's `randn`, in float64.
inline at::Tensor numpy_normal(NumpyRandom& random, at::IntArrayRef shape) {
  at::Tensor values = at::empty(shape, at::kDouble);
  std::generate_n(values.data_ptr<double>(), values.numel(), [&] { return random.normal(); });
  return values;
}

/// The length of the difference over the length of what is expected.
inline double relative_distance(const at::Tensor& actual, const at::Tensor& expected) {
  const at::Tensor wanted = expected.cpu().to(at::kDouble);
  return actual.cpu().to(at::kDouble).sub(wanted).norm().div(wanted.norm()).item<double>();
}

inline double largest_difference(const at::Tensor& actual, const at::Tensor& expected) {
  return actual.cpu().to(at::kDouble).sub(expected.cpu()).abs().max().item<double>();
}

/// No value differs by more than `worst`, and their mean difference is at most `mean`.
inline testing::AssertionResult within(const at::Tensor& actual, const at::Tensor& expected, double worst,
                                       std::optional<double> mean = std::nullopt) {
  if (actual.sizes() != expected.sizes()) {
    return testing::AssertionFailure() << "shape " << actual.sizes() << " is not " << expected.sizes();
  }
  const at::Tensor miss = actual.cpu().to(at::kDouble).sub(expected.cpu().to(at::kDouble)).abs();
  const auto largest = miss.max().item<double>();
  const auto average = miss.mean().item<double>();
  return testing::AssertionResult(largest <= worst && average <= mean.value_or(worst))
         << "the largest difference is " << largest << " and the mean " << average;
}

}  // namespace gan::test
