#pragma once

#include <memory>
#include <span>

#include "models/step.h"
#include "pipelines/generate/outline.h"
#include "pipelines/generate/shot.h"
#include "runtime/plan.h"
#include "runtime/runner.h"

namespace gan::models {
class Generator;
}

namespace gan::pipelines {

/// A generator on its device, built for one precision, batch size and kind of noise.
class Engine {
 public:
  struct Build {
    c10::Device device;
    at::ScalarType dtype;
    runtime::Plan plan;
    models::NoiseMode noise_mode;
    bool reference_ops;
    bool with_latents;  ///< shots may have offsets, and each picture's w comes back
  };
  using Shots = std::span<const Shot* const>;

  /// The places of a batch's results.
  enum Result { kPixels, kSpoiled, kLatents };

  Engine(const weights::GeneratorModel& model, const Build& build);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// About the memory that one picture takes while it is made.
  static int64_t bytes_per_picture(const weights::GeneratorModel& model, at::ScalarType dtype);

  /// Takes up to a batch of shots, and does not wait for the device.
  runtime::Pending submit(Shots shots) { return runner_->submit(inputs_for(shots)); }
  /// Runs the mapping network alone on up to a batch. Gives [N,num_ws,w_dim] on the CPU.
  at::Tensor latents_of(Shots shots) const;

  runtime::Tensors inputs_for(Shots shots) const;
  /// Runs the network on one batch and waits for it, leaving the pixels on the device.
  void run_network(const runtime::Tensors& inputs) { runner_->run_in_place(inputs); }
  /// Enqueues the network on the current stream, step by step. `inputs` are on the device.
  runtime::Tensors run_steps(const runtime::Tensors& inputs, const models::StepObserver& observer) const;

 private:
  Outline outline_;
  Build build_;
  std::shared_ptr<models::Generator> generator_;
  std::unique_ptr<runtime::Runner> runner_;
};

}  // namespace gan::pipelines
