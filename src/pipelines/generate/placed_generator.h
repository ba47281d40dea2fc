#pragma once

#include <map>
#include <memory>
#include <span>

#include "models/generator.h"
#include "pipelines/generate/sample.h"
#include "runtime/async_runner.h"
#include "runtime/plan.h"

namespace gan::generate {

/// The part of a GeneratorSession that holds memory on the device: a generator for one precision and one plan, with its
/// streams and graphs. It is dropped and built again when memory runs out.
class PlacedGenerator {
 public:
  using Samples = std::span<const Sample* const>;

  /// The places of a batch's results. The ws are there only `with_latents`.
  enum Result : uint8_t { kPixels, kSpoiled, kWs };

  PlacedGenerator(const weights::GeneratorModel& model, const runtime::Target& target, const runtime::Plan& plan,
                  bool reference_ops, bool with_latents);
  PlacedGenerator(const PlacedGenerator&) = delete;
  PlacedGenerator& operator=(const PlacedGenerator&) = delete;

  /// Takes up to a batch of samples, with one kind of noise.
  runtime::Tensors inputs_for(Samples samples) const;
  /// Each kind of noise has a runner of its own, since a CUDA graph holds one sequence of kernels.
  runtime::AsyncRunner& runner(models::NoiseMode noise_mode);

  /// Enqueues the network on the current stream, from z to bytes. `inputs` are on the device.
  runtime::Tensors forward(const runtime::Tensors& inputs, models::NoiseMode noise_mode) const;
  /// Runs the mapping network alone on up to a batch, and gives [N,num_ws,w_dim] on the CPU.
  at::Tensor ws_of(Samples samples) const;

 private:
  int64_t padded_size(Samples samples) const;
  at::Tensor map_to_ws(const runtime::Tensors& inputs) const;

  runtime::Target target_;
  runtime::Plan plan_;
  bool reference_ops_, with_latents_;
  std::shared_ptr<models::Generator> generator_;
  std::map<models::NoiseMode, runtime::AsyncRunner> runners_;
};

}  // namespace gan::generate
