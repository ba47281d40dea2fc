// The table of `--benchmark=layers`.
#pragma once

#include <functional>
#include <span>

#include "jobs/benchmark.h"
#include "models/step_costs.h"
#include "runtime/target.h"

namespace gan::jobs {

/// Times each of a network's `steps` through a forward hook. `pass` enqueues one batch of the report's size.
LayerReport time_layers(const runtime::Target& target, const BenchmarkReport& run,
                        std::span<const models::StepCost> steps, const std::function<void()>& pass);

}  // namespace gan::jobs
