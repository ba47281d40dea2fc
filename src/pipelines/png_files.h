#pragma once

#include <filesystem>

#include "pipelines/images.h"
#include "pipelines/renderer.h"

namespace gan::pipelines {

/// Renders the job's seeds to PNG files in its folder, which must exist, encoding on worker threads while the next
/// batch renders. Reports and returns as render_images does.
int64_t write_png_files(Renderer& renderer, const ImagesJob& job, const ImagesObserver& observer);

}  // namespace gan::pipelines
