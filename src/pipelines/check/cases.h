#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include <functional>
#include <string>
#include <vector>

#include "pipelines/check/check.h"

namespace gan::check {

/// Seeded normal inputs. A kernel and its decomposition each draw from an object of their own, and get equal values.
class Draw {
 public:
  /// Maps are rounded to `precision`, and then held in the type of `maps`.
  Draw(at::TensorOptions maps, at::ScalarType precision, at::MemoryFormat layout);

  at::ScalarType type() const { return maps_.dtype().toScalarType(); }

  /// A tensor in the maps' type. One of four axes has their layout too.
  at::Tensor map(at::IntArrayRef shape, double deviation = 1);
  at::Tensor floats(at::IntArrayRef shape);
  /// Float32 around 1, as styles and demodulations are.
  at::Tensor scales(at::IntArrayRef shape) { return floats(shape).mul(0.2).add(1); }

 private:
  at::TensorOptions maps_;
  at::ScalarType precision_;
  at::MemoryFormat layout_;
  at::Generator generator_;
};

/// One call of an operator, at awkward sizes that lead to one of its kernels.
struct Case {
  enum class Result {
    kValues,
    kApproximation,  ///< float16 may replace a radial filter by a few separable terms
    kGradient,       ///< a value near zero may take the other slope, so only the norm of the difference counts
    kBytes,          ///< may differ by one level
  };

  std::string op, call;
  std::function<std::vector<at::Tensor>(Draw&)> run;
  Result result = Result::kValues;
  bool in_bfloat16 = false;  ///< only the three main operators promise it, since older cards have no such convolutions
};

std::vector<Case> all_cases();

/// Runs a case on its kernel in that type, and by its decomposition in float32.
Comparison compare(const Case& one, at::Device device, at::ScalarType type, at::MemoryFormat layout);

}  // namespace gan::check
