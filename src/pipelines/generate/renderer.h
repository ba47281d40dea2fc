// Shots to pixels on the host: batches, and what to do when float16 or the memory does not suffice.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>

#include "media/picture.h"
#include "pipelines/generate/engine.h"
#include "runtime/target.h"

namespace gan::pipelines {

struct Rendered {
  at::Tensor pixels;  ///< uint8 [H,W,C]; undefined if the network gave values that are not finite
  at::Tensor w{};     ///< float32 [num_ws,w_dim], from a renderer `with_latents`

  media::PictureView view() const {
    return {pixels.const_data_ptr<uint8_t>(), static_cast<int>(pixels.size(1)), static_cast<int>(pixels.size(0)),
            static_cast<int>(pixels.size(2))};
  }
};

struct Task {
  std::optional<Shot> shot;  ///< without one, the task only keeps its place in the order
  std::function<void(const Rendered&)> done;
};

/// Gives the next task. With `wait`, nothing means the end. Without it, nothing may also mean not yet.
using Feed = std::function<std::optional<Task>(bool wait)>;

/// What a renderer is built for.
struct Demand {
  int64_t pictures;  ///< about so many
  bool with_latents = false;
  std::optional<models::NoiseMode> noise_mode{};  ///< of most of them
};

class Renderer {
 public:
  Renderer(weights::GeneratorModel model, const runtime::Options& options, const Demand& demand);

  /// Finishes every task in order, on this thread, while the device works on the next batch. It waits for the feed only
  /// when nothing else is left to do, and after an interrupt it takes no more.
  void render(const Feed& feed);

  /// Each shot's w, as [N,num_ws,w_dim] on the CPU.
  at::Tensor latents_of(std::span<const Shot> shots);

  /// The one for most pictures.
  Engine& engine() { return engine_for(usual_noise_); }
  const Outline& outline() const { return outline_; }
  const runtime::Target& target() const { return target_; }
  const runtime::Plan& plan() const { return plan_; }

 private:
  struct Batch {
    std::vector<Task> tasks;
    std::optional<runtime::Pending> results{};  ///< unless no task has a shot
  };

  std::vector<Task> gather(const Feed& feed);
  void submit(std::vector<Task> tasks);
  void deliver_oldest();
  Rendered render_in_float32(const Shot& shot);

  models::NoiseMode noise_of(const Shot& shot) const;
  Engine& engine_for(models::NoiseMode noise_mode);
  /// Returns false if memory ran out in `work`, once it has halved the batch. Throws a UserError if it cannot.
  bool fits(const std::function<void()>& work);
  void drop_engines();
  void halve_batch();
  [[noreturn]] void fail_for_memory(at::ScalarType dtype, int batch) const;

  weights::GeneratorModel model_;
  Outline outline_;
  runtime::Options options_;
  bool with_latents_;
  models::NoiseMode usual_noise_;
  runtime::Target target_;
  runtime::Plan plan_;
  std::deque<Task> put_back_;
  std::deque<Batch> under_way_;  // before the engines, which wait for the device when they go
  std::map<models::NoiseMode, Engine> engines_, float32_engines_;
};

}  // namespace gan::pipelines
