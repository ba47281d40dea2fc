#pragma once

#include <filesystem>

#include "checkpoint/array.h"

namespace gan::test {

/// A recipe is a small JSON file that stands in for a checkpoint too large to keep:
///
///     {"tensors": [{"name": "a.weight", "shape": [8, 4], "seed": 17, "mean": 0.0, "std": 0.5},
///                  {"name": "a.filter", "shape": [3], "values": [0.25, 0.5, 0.25]}]}
///
/// A seeded tensor is float32(mean + std * RandomState(seed).randn(count)).
checkpoint::Arrays expand_recipe(const std::filesystem::path& path);

}  // namespace gan::test
