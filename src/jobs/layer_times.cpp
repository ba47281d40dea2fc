#include "jobs/layer_times.h"

#include <ATen/ops/empty.h>
#include <c10/core/DeviceGuard.h>

#include <algorithm>
#include <cmath>

#include "jobs/measuring.h"
#include "models/forward_hook.h"
#include "ops/tuning/stopwatch.h"
#include "ops/tuning/tuner.h"

namespace gan::jobs {
namespace {

/// Measures the rates that the device reaches on a large copy and a large matrix product.
LayerReport measure_ceilings(const runtime::Target& target) {
  const int64_t side = target.device.is_cpu() ? 2048 : 8192;
  const auto random = [&](int64_t rows) {
    return at::empty({rows, side}, at::TensorOptions(target.device).dtype(target.dtype)).uniform_(-1, 1);
  };
  const auto time = [&](const std::function<void()>& work) {
    return *ops::tuning::Tuner::measure(target.device, work);
  };
  const at::Tensor from = random(target.device.is_cpu() ? 8 * side : 2 * side);
  at::Tensor to = from.clone();
  const at::Tensor square = from.narrow(0, 0, side);
  return {.copy_gb_per_s = 2e-6 * static_cast<double>(from.nbytes()) / time([&] { to.copy_(from); }),
          .gemm_tflop_per_s = 2e-9 * std::pow(side, 3) / time([&] { square.mm(square.t()); }),
          .steps = {}};
}

}  // namespace

LayerReport time_layers(const runtime::Target& target, const BenchmarkReport& run,
                        std::span<const models::StepCost> steps, const std::function<void()>& pass) {
  constexpr int kMostIterations = 50;
  const c10::DeviceGuard on_device(target.device);
  LayerReport report = measure_ceilings(target);

  pass();
  // Nothing waits between passes, so the host runs ahead and its launches are not counted.
  ops::tuning::Stopwatch watch(target.device);
  size_t laps_taken = 0;
  const models::ForwardHook hook([&](std::string_view layer, std::string_view /*step*/, const at::Tensor&) {
    if (layer != steps[laps_taken % steps.size()].layer) return;  // a part within the step
    watch.lap();
    ++laps_taken;
  });
  const int passes = std::min(run.iterations, kMostIterations);
  for (int i = 0; i < passes; ++i) pass();
  TORCH_CHECK(laps_taken == passes * steps.size(), "the network does not run the steps that its costs list");
  const std::vector<double> laps = watch.milliseconds();

  for (size_t i = 0; i < steps.size(); ++i) {
    std::vector<double> times;
    for (size_t lap = i; lap < laps.size(); lap += steps.size()) times.push_back(laps[lap]);
    const double gflop = steps[i].flop / 1e9;
    const double megabytes = steps[i].bytes / 1e6;
    report.steps.push_back({steps[i].layer, steps[i].step, median(times) / run.batch, gflop, megabytes,
                            std::max(gflop / report.gemm_tflop_per_s, megabytes / report.copy_gb_per_s)});
  }
  return report;
}

}  // namespace gan::jobs
