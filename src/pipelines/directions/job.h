// Finds editing directions in W, and shows them. No torch header, so that the command line can fill it in.
#pragma once

#include <optional>
#include <string>

#include "jobs/output.h"
#include "runtime/options.h"

namespace gan::directions {

enum class Method { kPca, kSefa };

struct Job {
  std::string network;  ///< as hub::open_network takes it
  Method method = Method::kPca;
  int components = 10;
  std::optional<int64_t> samples;    ///< of w; by default, the method's own number
  std::optional<int64_t> label;      ///< the class of those samples and of the picture; by default, all of them
  uint32_t seed = 0;                 ///< of the picture that shows the directions
  std::optional<double> truncation;  ///< of that picture; by default 0.7, if the model has a mean latent
  jobs::OutputOptions files{.folder = "out"};
  runtime::Options runtime;
};

/// Writes directions.npz, which is the one output, and directions.png. The output's details have the `sheet` and each
/// direction's `stdev`. Returns the number of outputs that failed.
int64_t run(const Job& job, const jobs::Observer& observer = {});

}  // namespace gan::directions
