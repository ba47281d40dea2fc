#pragma once

#include "pipelines/metrics/job.h"

namespace gan::metrics {

/// An SVG with a panel for each curve, in which the best network is marked and named.
std::string draw_chart(const Comparison& comparison);

}  // namespace gan::metrics
