// What the tests of containers, weights and conversion share.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/mapped_file.h"
#include "checkpoint/array.h"
#include "tests/support/files.h"

namespace gan::test {

inline std::filesystem::path sample(const std::string& name) { return source_path("tests/data/checkpoints/" + name); }

/// In an allocation of exactly their size, so that a sanitizer sees a read past the end.
inline Bytes in_memory(std::string_view content) {
  const auto copy = std::make_shared<const std::vector<char>>(content.begin(), content.end());
  return {{copy->data(), copy->size()}, copy};
}

inline std::vector<float> values(const checkpoint::Array& array) {
  return {array.data.get(), array.data.get() + array.size()};
}

inline checkpoint::Array filled(std::vector<int64_t> shape, float value) {
  const int64_t size = checkpoint::Array{shape, nullptr}.size();
  return checkpoint::make_array(std::move(shape), std::vector<float>(size, value));
}

inline bool lies_in(const checkpoint::Array& array, const Bytes& bytes) {
  const auto* start = reinterpret_cast<const char*>(array.data.get());
  return std::less_equal()(bytes.view.data(), start) && std::less()(start, bytes.view.data() + bytes.view.size());
}

inline void expect_same_tensors(const checkpoint::Arrays& actual, const checkpoint::Arrays& expected) {
  ASSERT_FALSE(expected.empty());
  ASSERT_EQ(actual.size(), expected.size());
  for (const auto& [name, array] : expected) {
    ASSERT_TRUE(actual.contains(name)) << name;
    EXPECT_EQ(actual.at(name).shape, array.shape) << name;
    EXPECT_EQ(values(actual.at(name)), values(array)) << name;
  }
}

}  // namespace gan::test
