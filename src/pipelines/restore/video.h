#pragma once

#include "pipelines/restore/result_files.h"

namespace gan::restore {

/// Streams the frames through the networks into each of the input's pending outputs. The observer is told the number of
/// frames, and hears of each frame of each output. A frame that fails ends it with a UserError, and no video is
/// written.
void restore_video(const Job& job, const InputResults& video, ResultFiles& files, const jobs::Observer& observer,
                   const NetworkLoader& load);

}  // namespace gan::restore
