// What the CPU kernels' tests share: seeded maps of any type and layout, and fixtures over types and instruction sets.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "ops/cpu/instruction_sets.h"
#include "ops/detail/problems.h"

namespace gan::ops::cpu {

using detail::Scalar;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

enum class Layout {
  kPlanar,
  kChannelsLast,
  kSpaced,  ///< transposed, with gaps, and with every sample in the same place
};

struct Shape {
  int64_t n, c, h, w;
};

/// A map that owns exactly its own bytes, so that a sanitizer sees any access beyond them. It starts as NaN.
class TestMap {
 public:
  TestMap(Scalar scalar, const Shape& shape, Layout layout);

  /// Values from -1 to 1.
  static TestMap random(Scalar scalar, const Shape& shape, Layout layout, unsigned seed);

  detail::Map map();
  void* data() { return bytes_.data(); }
  const Shape& shape() const { return shape_; }
  const std::vector<std::byte>& bytes() const { return bytes_; }

  double get(int64_t n, int64_t c, int64_t row, int64_t column) const;
  void set(int64_t n, int64_t c, int64_t row, int64_t column, double value);

  /// Sets each element to value(n, c, row, column).
  void fill(const std::function<double(int64_t, int64_t, int64_t, int64_t)>& value);

 private:
  int64_t offset(int64_t n, int64_t c, int64_t row, int64_t column) const;

  Scalar scalar_;
  Shape shape_, strides_;
  std::vector<std::byte> bytes_;
};

/// Values from -1 to 1.
std::vector<float> random_floats(int64_t count, unsigned seed);

/// The error to allow, as a share of the largest value: one rounding for the 16-bit types, a few for the others.
double tolerance_for(Scalar scalar);

/// Whether NaN is in the same places, and the rest agrees to `tolerance` times the largest expected magnitude.
testing::AssertionResult agrees(const TestMap& actual, const TestMap& expected, double tolerance);

/// Runs `body` with libtorch's pool set to `threads`.
void with_threads(int threads, const std::function<void()>& body);

class EachScalar : public testing::TestWithParam<Scalar> {
 public:
  static auto all() { return testing::Values(Scalar::kHalf, Scalar::kBFloat16, Scalar::kFloat, Scalar::kDouble); }
  static std::string name(const testing::TestParamInfo<Scalar>& info);
};

/// Skips the sets that this processor lacks.
class EachInstructionSet : public testing::TestWithParam<size_t> {
 public:
  static auto all() { return testing::Range<size_t>(0, instruction_sets().size()); }
  static std::string name(const testing::TestParamInfo<size_t>& info) { return instruction_sets()[info.param].name; }

 protected:
  void SetUp() override;
  static const simd::Kernels& kernels() { return *instruction_sets()[GetParam()].kernels; }
};

}  // namespace gan::ops::cpu
