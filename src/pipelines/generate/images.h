// Renders seeds or latents to picture files.
#pragma once

#include <cstdint>
#include <optional>

#include "pipelines/generate/job.h"

namespace gan::generate {

struct ImagesJob : Job {
  std::optional<Grid> grid;        ///< of a contact sheet of the first pictures
  CellStyle cell_style{};          ///< unless it is plain, a sheet is made even without a grid, and holds all pictures
  std::filesystem::path output{};  ///< the name of the job's only picture; if empty, it has the usual one
};

/// Renders what the job requests, as seed0007.png or proj00.png, and returns the number of files that failed. A picture
/// that fails does not stop the others. What stops them all (a bad model, class or latent file, a folder that takes no
/// files) is a UserError. After an interrupt it finishes the pictures under way, and returns.
int64_t render_images(const ImagesJob& job, const jobs::Observer& observer = {});

}  // namespace gan::generate
