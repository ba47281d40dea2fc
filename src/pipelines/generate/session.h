#pragma once

#include <future>
#include <memory>
#include <span>
#include <vector>

#include "media/picture.h"
#include "pipelines/generate/placed_generator.h"
#include "runtime/float32_fallback.h"

namespace gan::generate {

inline media::PictureView view_of(const at::Tensor& pixels) {
  return {pixels.const_data_ptr<uint8_t>(), static_cast<int>(pixels.size(1)), static_cast<int>(pixels.size(0)),
          static_cast<int>(pixels.size(2))};
}

/// A generator on its device, which gives batches of samples their pixels. When memory runs out it halves the batch,
/// and a picture that float16 cannot make it makes again in float32. An object serves one thread.
class GeneratorSession {
 public:
  /// The job has about so many `pictures`. `with_latents`, samples may have offsets, and come back with their ws.
  /// A job that has other networks too passes the target that it has `chosen`.
  GeneratorSession(weights::GeneratorModel model, const runtime::Options& options, int64_t pictures, bool with_latents,
                   const std::optional<runtime::Target>& chosen = std::nullopt);

  /// Starts a batch, and returns samples with their pixels, in order. On a GPU they are those of the batch before, so
  /// that the device works while they are saved; an empty batch fetches the last of them.
  std::vector<Sample> run(std::vector<Sample> batch);
  /// Whether every sample that was started has been returned.
  bool is_idle() const { return under_way_.samples.empty(); }

  /// Draws the first of `samples`, as many as make a batch, and gives their pixels as uint8 [N,H,W,C] on the device.
  /// Those are good until the next call. The samples have one kind of noise. Throws a UserError if a picture is not
  /// finite.
  at::Tensor draw_on_device(std::span<const Sample> samples);

  /// Each sample's ws, as [N,num_ws,w_dim] on the CPU.
  at::Tensor ws_of(std::span<const Sample> samples);

  /// The generator for the present batch size, which is built if need be.
  PlacedGenerator& generator();
  /// The noise that the model adds for a sample. Those of one kind share a batch.
  models::NoiseMode noise_of(const Sample& sample) const;

  const models::GeneratorInfo& info() const { return info_; }
  const runtime::Target& target() const { return target_; }
  const runtime::Plan& plan() const { return plan_; }
  /// The model's part of each record. The checkpoint is hashed on another thread while the network is built.
  const jobs::Provenance& provenance() const { return provenance_.get(); }

 private:
  /// Samples on their way through the device, in as many parts as their noise and the memory demand.
  struct Started {
    struct Part {
      int64_t pictures;
      runtime::Pending results;
    };
    std::vector<Sample> samples{};
    std::vector<Part> parts{};
  };

  Started start(std::vector<Sample> samples);
  std::vector<Sample> finish(Started started);
  void render_in_float32(Sample& sample);
  void switch_to_float32();

  /// Does `work`. If memory runs out in it, this halves the batch and returns false, or throws a UserError.
  bool fits(const std::function<void()>& work);
  void free_the_device();
  void halve_batch();
  [[noreturn]] void fail_for_memory(at::ScalarType dtype, int batch) const;

  weights::GeneratorModel model_;
  models::GeneratorInfo info_;
  std::shared_future<jobs::Provenance> provenance_;
  runtime::Options options_;
  bool with_latents_;
  runtime::Target target_;
  runtime::Plan plan_;
  Started under_way_;  // before the generators, which wait for the device when they are destroyed
  std::unique_ptr<PlacedGenerator> generator_;
  runtime::Float32Fallback<PlacedGenerator> fallback_;
};

}  // namespace gan::generate
