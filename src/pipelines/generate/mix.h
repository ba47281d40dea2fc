// Style mixing, as in Karras et al., "A Style-Based Generator Architecture for Generative Adversarial Networks" (2019).
#pragma once

#include <cstdint>

#include "pipelines/generate/job.h"

namespace gan::generate {

/// Only the settings of the job's request count.
struct MixJob : Job {
  /// Seeds, or a file or folder of saved latents.
  using Headings = std::variant<Seeds, std::filesystem::path>;

  Headings rows, columns;
  Seeds styles{"0-6"};  ///< the rows of w that come from the column
  CellStyle cell_style{};
};

/// Renders ROW-COLUMN.png for each pair, SEED-SEED.png for each seed, and grid.png. A saved latent is called proj00 in
/// a row, and style00 in a column. The rest is as for render_images.
int64_t render_mix(const MixJob& job, const jobs::Observer& observer = {});

}  // namespace gan::generate
