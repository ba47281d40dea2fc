// The two ways to move a batch of latents toward their targets. Each picture's search is its own.
#pragma once

#include <memory>

#include "pipelines/project/objective.h"

namespace gan::project {

/// What every search of a job starts from. The tensors are float32, on the CPU.
struct Start {
  at::Tensor ws;          ///< [num_ws,w_dim]: the mean w, unless the user gave another
  at::Tensor noise;       ///< [1,size] as NoiseLayout has it, if it came with the user's w; otherwise undefined
  at::Tensor covariance;  ///< of w, over random z
};

class Search {
 public:
  virtual ~Search() = default;

  /// The point to evaluate in that step, counted from 0.
  virtual Point propose(int step) = 0;

  virtual void learn(const Evaluation& evaluation) = 0;
};

/// Starts the settings' method for `pictures` targets.
std::unique_ptr<Search> make_search(const Settings& settings, const Start& start, const NoiseLayout& noise,
                                    int64_t pictures, at::Device device);

/// The learning rate of NVIDIA's method, and its jitter as a share of the spread of w.
struct Schedule {
  Schedule(int step, int steps);
  double rate, jitter;
};

}  // namespace gan::project
