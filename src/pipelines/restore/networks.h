#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "pipelines/restore/job.h"
#include "pipelines/restore/restored_image.h"
#include "runtime/target.h"

namespace gan::restore {

/// A capture costs about as much as this many batches lose to their launches.
inline constexpr int kBatchesBeforeAGraph = 8;

/// The networks as the pipeline sees them: functions of pictures [N,H,W,3] on the target's device, with values from 0
/// to 255 in any type. One that the job does not need is empty. A result is only good until that network's next call.
struct Networks {
  using Function = std::function<at::Tensor(const at::Tensor&)>;

  runtime::Target target;
  int batch = 1;       ///< of faces
  Function detect{};   ///< gives what models::RetinaFace does
  Function restore{};  ///< float32 [N,512,512,3], unbounded
  Function parse{};    ///< each pixel's class as float32 [N,512,512]; NaN where the logits are not finite
  /// Gives float32 [N,2H,2W,3], unbounded. A fourth channel of its pictures is models::RrdbNet's mask.
  Function upsample{};
};

/// Loads the face detector alone, for a job that has chosen its target.
Networks load_detector(const weights::FixedModel& model, const runtime::Target& target,
                       const runtime::Options& options);

/// Throws a UserError, which names no file, unless every value is finite.
void require_finite(const at::Tensor& values, const char* network);

}  // namespace gan::restore
