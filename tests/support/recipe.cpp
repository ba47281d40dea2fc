#include "tests/support/recipe.h"

#include <nlohmann/json.hpp>

#include "base/mapped_file.h"
#include "base/numpy_random.h"

namespace gan::test {
namespace {

std::vector<float> values_of(const nlohmann::json& entry, int64_t count) {
  if (entry.contains("values")) return entry.at("values");
  NumpyRandom random(entry.at("seed"));
  const double mean = entry.at("mean");
  const double deviation = entry.at("std");
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(mean + deviation * random.normal());
  return values;
}

}  // namespace

checkpoint::Arrays expand_recipe(const std::filesystem::path& path) {
  const auto recipe = nlohmann::json::parse(map_file(path).view);
  checkpoint::Arrays tensors;
  for (const nlohmann::json& entry : recipe.at("tensors")) {
    const std::vector<int64_t> shape = entry.at("shape");
    tensors[entry.at("name")] = checkpoint::make_array(shape, values_of(entry, checkpoint::Array{shape, {}}.size()));
  }
  return tensors;
}

}  // namespace gan::test
