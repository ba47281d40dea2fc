// Finds the latents of pictures, from files to files. No torch header, so that the command line can fill it in.
#pragma once

#include <optional>
#include <string>

#include "jobs/benchmark.h"
#include "jobs/output.h"
#include "runtime/options.h"

namespace gan::project {

enum class Method { kLbfgs, kAdam };

/// What shapes a search.
struct Settings {
  Method method = Method::kLbfgs;
  std::optional<int> steps;  ///< by default, the method's own number
  bool w_plus = false;       ///< each row of w moves by itself
  uint32_t seed = 303;
  std::optional<int64_t> label;  ///< the class to start from; by default, all of them

  int most_steps() const { return steps.value_or(method == Method::kAdam ? 1000 : 150); }
};

struct Job {
  std::string network;           ///< as hub::open_network takes it
  std::filesystem::path target;  ///< a picture, or a folder of them
  bool recursive = false;
  Settings settings;
  std::filesystem::path start;  ///< a file of latents, whose first takes the place of the mean w; or empty
  bool align = false;
  std::optional<bool> mobile_detector;  ///< by default, the one that `weights_dir` holds
  bool save_video = false;
  std::filesystem::path weights_dir;  ///< if empty, the cache, into which what is missing is downloaded
  jobs::OutputOptions files{.folder = "out"};
  runtime::Options runtime;
};

/// Returns the number of pictures that failed; one does not stop the others. An output's key has the `target`, and its
/// details the `latents`, `lpips`, `psnr`, `steps` and `seconds`. After an interrupt it saves the best so far.
int64_t run(const Job& job, const jobs::Observer& observer = {});

/// Times a step of the search. It needs no target.
jobs::BenchmarkReport benchmark(const Job& given, const jobs::BenchmarkOptions& options);

}  // namespace gan::project
