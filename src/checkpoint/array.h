#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace gan::checkpoint {

/// A read-only, row-major float32 tensor. It never points into a mapped file, which could be saved over.
struct Array {
  std::vector<int64_t> shape;
  std::shared_ptr<const float> data;

  int64_t size() const { return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()); }
  std::span<const float> values() const { return {data.get(), static_cast<size_t>(size())}; }
};

using Arrays = std::map<std::string, Array>;

/// Takes over `values`, which hold one element for each position of `shape`.
inline Array make_array(std::vector<int64_t> shape, std::vector<float> values) {
  const auto owner = std::make_shared<const std::vector<float>>(std::move(values));
  return {std::move(shape), {owner, owner->data()}};
}

/// A copy whose elements are multiplied by `factor`.
inline Array scaled(const Array& array, double factor) {
  std::vector<float> values;
  values.reserve(array.size());
  for (const float value : array.values()) values.push_back(static_cast<float>(value * factor));
  return make_array(array.shape, std::move(values));
}

}  // namespace gan::checkpoint
