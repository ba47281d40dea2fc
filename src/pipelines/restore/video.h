#pragma once

#include "pipelines/restore/outputs.h"

namespace gan::pipelines::restore {

/// Streams the frames through the networks, each as a photo of its own. A frame that fails ends it with a UserError,
/// and no video is written. Both members of `observer` are set.
void restore_video(const Job& job, const Input& input, const Outputs& outputs, const Observer& observer,
                   const NetworkLoader& load);

}  // namespace gan::pipelines::restore
