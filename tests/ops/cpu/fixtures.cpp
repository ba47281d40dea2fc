#include "tests/ops/cpu/fixtures.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>

#include "ops/cpu/scalars.h"

namespace gan::ops::cpu {
namespace {

Shape strides_of(const Shape& s, Layout layout) {
  if (layout == Layout::kPlanar) return {s.c * s.h * s.w, s.h * s.w, s.w, 1};
  if (layout == Layout::kChannelsLast) return {s.c * s.h * s.w, 1, s.w * s.c, s.c};
  return {0, s.w * (2 * s.h + 1), 2, 2 * s.h + 1};
}

template <typename Visit>
void for_each_index(const Shape& shape, Visit visit) {
  for (int64_t n = 0; n < shape.n; ++n) {
    for (int64_t c = 0; c < shape.c; ++c) {
      for (int64_t pixel = 0; pixel < shape.h * shape.w; ++pixel) visit(n, c, pixel / shape.w, pixel % shape.w);
    }
  }
}

}  // namespace

TestMap::TestMap(Scalar scalar, const Shape& shape, Layout layout)
    : scalar_(scalar), shape_(shape), strides_(strides_of(shape, layout)) {
  const int64_t count = offset(shape.n - 1, shape.c - 1, shape.h - 1, shape.w - 1) + 1;
  with_type(scalar, [&]<typename T>() { bytes_.assign(count * sizeof(T), std::byte{0xff}); });
}

TestMap TestMap::random(Scalar scalar, const Shape& shape, Layout layout, unsigned seed) {
  TestMap result(scalar, shape, layout);
  std::mt19937 generator(seed);
  result.fill([&](auto...) { return std::ldexp(static_cast<double>(generator()), -31) - 1; });
  return result;
}

detail::Map TestMap::map() {
  return {data(), shape_.n, shape_.c, shape_.h, shape_.w, strides_.n, strides_.c, strides_.h, strides_.w};
}

int64_t TestMap::offset(int64_t n, int64_t c, int64_t row, int64_t column) const {
  return n * strides_.n + c * strides_.c + row * strides_.h + column * strides_.w;
}

double TestMap::get(int64_t n, int64_t c, int64_t row, int64_t column) const {
  const void* elements = bytes_.data();
  double value = 0;
  with_type(scalar_, [&]<typename T>() { value = static_cast<const T*>(elements)[offset(n, c, row, column)]; });
  return value;
}

void TestMap::set(int64_t n, int64_t c, int64_t row, int64_t column, double value) {
  with_type(scalar_,
            [&]<typename T>() { static_cast<T*>(data())[offset(n, c, row, column)] = static_cast<RealFor<T>>(value); });
}

void TestMap::fill(const std::function<double(int64_t, int64_t, int64_t, int64_t)>& value) {
  for_each_index(shape_, [&](auto... index) { set(index..., value(index...)); });
}

std::vector<float> random_floats(int64_t count, unsigned seed) {
  std::vector<float> values(count);
  std::memcpy(values.data(), TestMap::random(Scalar::kFloat, {1, 1, 1, count}, Layout::kPlanar, seed).data(),
              count * sizeof(float));
  return values;
}

double tolerance_for(Scalar scalar) {
  constexpr std::array kTolerances = {5e-4, 4e-3, 1e-6, 1e-14};
  return kTolerances.at(static_cast<size_t>(scalar));
}

testing::AssertionResult agrees(const TestMap& actual, const TestMap& expected, double tolerance) {
  double largest = 0;
  for_each_index(expected.shape(),
                 [&](auto... index) { largest = std::fmax(largest, std::abs(expected.get(index...))); });
  testing::AssertionResult result = testing::AssertionSuccess();
  for_each_index(expected.shape(), [&](int64_t n, int64_t c, int64_t row, int64_t column) {
    const double got = actual.get(n, c, row, column);
    const double wanted = expected.get(n, c, row, column);
    if (!result || (std::isnan(wanted) ? std::isnan(got) : std::abs(got - wanted) <= tolerance * largest)) return;
    result = testing::AssertionFailure() << "[" << n << ", " << c << ", " << row << ", " << column << "] is " << got
                                         << ", not " << wanted << " within " << tolerance * largest;
  });
  return result;
}

void with_threads(int threads, const std::function<void()>& body) {
  const int before = at::get_num_threads();
  at::set_num_threads(threads);
  body();
  at::set_num_threads(before);
}

std::string EachScalar::name(const testing::TestParamInfo<Scalar>& info) {
  constexpr std::array kNames = {"float16", "bfloat16", "float32", "float64"};
  return kNames.at(static_cast<size_t>(info.param));
}

void EachInstructionSet::SetUp() {
  const InstructionSet& set = instruction_sets()[GetParam()];
  if (!set.supported) GTEST_SKIP() << "This processor has no " << set.name << ".";
}

}  // namespace gan::ops::cpu
