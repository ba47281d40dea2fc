#pragma once

#include <functional>
#include <string>

namespace gan::models {

/// A part of a forward pass, with the least that it must compute and move for one picture.
struct Step {
  std::string layer, name;
  double flop = 0, bytes = 0;
};

/// Called as each step has been enqueued, so that a benchmark can time it.
using StepObserver = std::function<void(const Step&)>;

}  // namespace gan::models
