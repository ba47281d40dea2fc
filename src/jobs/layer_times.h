// The table of `--benchmark=layers`.
#pragma once

#include "models/step.h"
#include "jobs/benchmark.h"
#include "runtime/target.h"

namespace gan::pipelines {

/// `pass` enqueues one batch, and tells its observer of each step.
LayerReport time_layers(const runtime::Target& target, int batch, int iterations,
                        const std::function<void(const models::StepObserver&)>& pass);

}  // namespace gan::pipelines
