// Style mixing, as in Karras et al., "A Style-Based Generator Architecture for Generative Adversarial Networks" (2019).
#pragma once

#include <cstdint>

#include "pipelines/generate/job.h"

namespace gan::pipelines {

/// Of the request, only the settings count.
struct MixJob : Job {
  Seeds rows, columns;
  Seeds styles{"0-6"};  ///< the rows of w that come from the column's seed
};

/// Renders ROW-COLUMN.png for each pair, SEED-SEED.png for each seed, and grid.png. Otherwise as render_images.
int64_t render_mix(const MixJob& job, const Observer& observer = {});

}  // namespace gan::pipelines
