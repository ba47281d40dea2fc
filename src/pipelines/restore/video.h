#pragma once

#include "pipelines/restore/result_files.h"

namespace gan::restore {

/// Streams the frames through the networks, each as a photo of its own. A frame that fails ends it with
/// a UserError, and no video is written.
void restore_video(const Job& job, const Input& input, ResultFiles& files, const jobs::Observer& observer,
                   const NetworkLoader& load);

}  // namespace gan::restore
