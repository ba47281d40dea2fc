#pragma once

#include <ATen/core/Tensor.h>

#include "pipelines/restore/job.h"
#include "pipelines/restore/restored_image.h"
#include "pipelines/upscale/upscaler.h"

namespace gan::restore {

/// A capture costs about as much as this many batches lose to their launches.
inline constexpr int kBatchesBeforeAGraph = 8;

/// The networks as the pipeline sees them: functions of pictures [N,H,W,3] on the target's device, with values from 0
/// to 255 in any type. One that the job does not need is empty. A result is only good until that network's next call.
struct Networks {
  using Function = runtime::PictureNetwork;

  runtime::Target target;
  int batch = 1;       ///< of faces
  Function detect{};   ///< gives what models::RetinaFace does
  Function restore{};  ///< float32 [N,K*512,512,3], unbounded: a face for each of K fidelities, one below another
  Function parse{};    ///< each pixel's class as float32 [N,512,512]; NaN where the logits are not finite
  upscale::Upscaler upscaler{};

  /// Enlarges RGB pictures by `factor`: the upscaler does by its own scale, and they are then resized if need be.
  std::vector<at::Tensor> upsample(const std::vector<at::Tensor>& pictures, int64_t factor, int64_t tile) const;
};

/// Loads the face detector alone, for a job that has chosen its target.
Networks load_detector(const weights::FixedModel& model, const runtime::Target& target,
                       const runtime::Options& options);

using runtime::require_finite;

}  // namespace gan::restore
