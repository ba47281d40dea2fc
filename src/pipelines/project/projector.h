#pragma once

#include "pipelines/project/search.h"
#include "runtime/plan.h"

namespace gan::project {

/// The weights and the starting point of a job, on the host.
struct Models {
  weights::GeneratorModel generator;
  std::vector<weights::FixedModel> lpips;  ///< the trunk and the heads
  at::Tensor given_ws{};                   ///< [num_ws,w_dim], from --start; or undefined
  models::NoiseMaps given_noise{};         ///< that came with it
};

/// The best that has been found for one target. The tensors are on the CPU.
struct Projection {
  at::Tensor ws;               ///< [num_ws,w_dim]
  models::NoiseMaps noise;     ///< each [1,1,H,W]; empty for the model's own
  at::Tensor pixels;           ///< uint8 [H,W,C], as rendering draws the two; undefined if the values were not finite
  double lpips = 0, psnr = 0;  ///< of those bytes; the latter is infinite for equal ones
  int steps = 0;
};

/// The networks of a projection on their device, for one precision and one batch size. An object serves one thread.
class Projector {
 public:
  /// What is known after a step, for each target.
  struct Step {
    int number;  ///< counted from 1
    std::vector<float> lpips;
    std::vector<at::Tensor> images;  ///< float32 [C,H,W] on the device; undefined once that target's search has ended
  };

  /// Returns whether to go on.
  using AfterStep = std::function<bool(Step step)>;

  Projector(const Models& models, const Settings& settings, const runtime::Target& target, const runtime::Plan& plan,
            bool reference_ops);

  /// Searches for up to a batch of targets, each uint8 [H,W,C] of the generator's shape. A picture's search ends before
  /// the last step once it matches to within the bytes' rounding, or once L-BFGS has stopped gaining.
  void search(const std::vector<at::Tensor>& targets, const AfterStep& after_step);

  /// The best point of each target's search so far. It may be called between steps.
  std::vector<Projection> best();

 private:
  struct Track {
    double loss = INFINITY;          ///< the least so far
    double loss_at_gain = INFINITY;  ///< when it last fell by enough to go on for
    int steps = 0, steps_at_gain = 0;
  };

  /// Notes a step's result for one picture, and returns whether its search should go on.
  bool keep_if_best(int64_t picture, const Point& point, const Evaluation::Figures& figures);

  Settings settings_;
  at::Device device_;
  int64_t least_batch_;  ///< a smaller batch is filled up to this
  bool graph_, reference_ops_;
  std::shared_ptr<models::Generator> generator_;
  models::Lpips lpips_;
  NoiseLayout noise_layout_;
  Start start_;
  std::optional<Objective> objective_;
  at::Tensor targets_;  ///< uint8 [N,H,W,C]
  Point best_;
  std::vector<Track> tracks_;
};

/// A step's image as uint8 [H,W,C] on the CPU.
at::Tensor bytes_of(const at::Tensor& image);

/// Sizes the batch for so many targets, and says whether the job repays a CUDA graph.
runtime::Plan plan_for(const Models& models, const Job& job, const runtime::Target& target, int64_t targets);

}  // namespace gan::project
