#pragma once

#include <functional>
#include <optional>

#include "models/generator.h"
#include "models/moments.h"

namespace gan::models {

/// The moments of w, without truncation, for the rows of NumPy's `RandomState(seed).randn(count, z_dim)`. A conditional
/// model gets `label`, or else its classes in turn. `advanced` is told how many are done, before each batch.
Moments w_moments(
    const Generator& generator, at::Device device, std::optional<int64_t> label, int64_t count, uint32_t seed,
    const std::function<void(int64_t)>& advanced = [](int64_t) {});

}  // namespace gan::models
