#pragma once

#include "models/features/lpips.h"
#include "pipelines/project/job.h"
#include "pipelines/project/noise_layout.h"
#include "runtime/cuda_graph.h"

namespace gan::project {

/// Where a search stands, for a batch of pictures on the device.
struct Point {
  at::Tensor ws;     ///< [N,num_ws,w_dim]
  at::Tensor noise;  ///< as NoiseLayout has it; undefined for the model's own
};

/// What a point is worth. The tensors on the device are good until the next evaluation.
struct Evaluation {
  struct Figures {
    float loss;  ///< NaN unless the gradients are finite too
    float lpips, squared_error;
  };

  std::vector<Figures> figures;  ///< for each picture
  Point gradient;                ///< with noise only where that is fitted
  at::Tensor image;              ///< as Generator::synthesis gives it
};

/// The loss of a batch of pictures against their targets, and its gradients. For L-BFGS it is LPIPS plus the mean
/// squared error at full size. For NVIDIA's method it is LPIPS plus the penalty on the noise.
class Objective {
 public:
  /// targets: float32 [N,C,H,W] on the device, from -1 to 1. The networks must outlive this object. With `graph`, the
  /// evaluations replay a CUDA graph.
  Objective(const models::Generator& generator, const models::Lpips& lpips, Method method, at::Tensor targets,
            bool graph);
  Objective(const Objective&) = delete;
  Objective& operator=(const Objective&) = delete;

  Evaluation operator()(const Point& point);

  /// Gives back the graph's memory, which nothing else could use. The next evaluation captures it again.
  void release_graph();

  /// The LPIPS of pictures of the targets' shape: [N].
  at::Tensor lpips_of(const at::Tensor& pictures) const { return lpips_.distance(pictures, embedded_); }

 private:
  /// From ws, the loss scale and perhaps the noise, to the figures, the image and the gradients.
  runtime::Tensors enqueue(const runtime::Tensors& inputs) const;
  runtime::Tensors run(const runtime::Tensors& inputs);

  const models::Generator& generator_;
  const models::Lpips& lpips_;
  NoiseLayout noise_layout_;
  Method method_;
  bool uses_graph_;
  at::Tensor targets_, loss_scale_;
  at::Tensor least_, most_;  ///< the values beyond which a picture equals its target; only for L-BFGS
  models::Lpips::Embedding embedded_;
  std::optional<runtime::CudaGraph> graph_;
};

}  // namespace gan::project
