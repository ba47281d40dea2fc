#include "jobs/ops_benchmark.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/hann_window.h>
#include <ATen/ops/tensor.h>
#include <c10/core/DeviceGuard.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <functional>

#include "jobs/measuring.h"
#include "ops/bias_act.h"
#include "ops/filtered_lrelu.h"
#include "ops/group_norm.h"
#include "ops/reference.h"
#include "ops/tuning/stopwatch.h"
#include "ops/upfirdn2d.h"
#include "runtime/gpu.h"
#include "runtime/target.h"

namespace gan::jobs {
namespace {

struct Case {
  const char *op, *call;
  int64_t growth;  ///< from the input's side to the output's, if that is larger
  bool backward;   ///< time that pass too; it reads one more map of the input's size
  std::function<at::Tensor(const at::Tensor& x, const at::Tensor& b)> run;
};

at::Tensor low_pass(int64_t taps) {
  const at::Tensor window = at::hann_window(taps + 2, /*periodic=*/false).narrow(0, 1, taps);
  return window.div(window.sum());
}

std::vector<Case> cases() {
  const auto activation = [](const char* act) {
    return [act](const auto& x, const auto& b) { return ops::bias_act(x, b, {.act = act, .clamp = 256}); };
  };
  const auto resampling = [](int64_t up, int64_t down, int64_t before) {
    const at::Tensor side = at::tensor({1.0F, 3.0F, 3.0F, 1.0F}).div(8);
    const ops::Upfirdn2dOptions options{{up, up}, {down, down}, {before, 1, before, 1}};
    return [f = side.outer(side), options](const auto& x, const auto&) { return ops::upfirdn2d(x, f, options); };
  };
  const auto filtering = [](int64_t up) {
    return [up, fu = low_pass(6 * up), fd = low_pass(12)](const auto& x, const auto& b) {
      const int64_t padding = 3 * up + 5;
      return ops::filtered_lrelu(x, {.fu = fu,
                                     .fd = fd,
                                     .b = b,
                                     .up = up,
                                     .down = 2,
                                     .padding = {padding, padding - 1, padding, padding - 1},
                                     .clamp = 256});
    };
  };
  const auto normalising = [](const auto& x, const auto& b) { return ops::group_norm(x, b, b, {.silu = true}); };
  return {{"bias_act", "lrelu", 1, true, activation("lrelu")},    {"bias_act", "swish", 1, true, activation("swish")},
          {"upfirdn2d", "blur", 1, false, resampling(1, 1, 2)},   {"upfirdn2d", "up 2", 2, false, resampling(2, 1, 2)},
          {"upfirdn2d", "down 2", 1, false, resampling(1, 2, 1)}, {"filtered_lrelu", "up 2", 1, true, filtering(2)},
          {"filtered_lrelu", "up 4", 2, true, filtering(4)},      {"group_norm", "silu", 1, false, normalising}};
}

/// Far larger than any cache. The decompositions need many times the memory.
std::vector<int64_t> shape_for(const runtime::Options& options, const runtime::Target& target) {
  if (target.device.is_cpu()) return {options.batch.value_or(1), 64, 256, 256};
  const int64_t fitting = runtime::gpu::available_bytes(target.device) >> (options.reference_ops ? 33 : 30);
  return {options.batch.value_or(std::clamp<int64_t>(fitting, 1, 8)), 128, 512, 512};
}

class Bench {
 public:
  Bench(c10::Device device, int iterations) : device_(device), iterations_(iterations) {}

  double median_ms(const std::function<void()>& work) const {
    work();
    ops::tuning::Stopwatch watch(device_);
    for (int i = 0; i < iterations_; ++i) {
      work();
      watch.lap();
    }
    return median(watch.milliseconds());
  }

  at::Tensor random(at::IntArrayRef shape, at::ScalarType type, at::MemoryFormat layout) const {
    return at::empty(shape, at::TensorOptions(device_).dtype(type), layout).uniform_(-1, 1);
  }

  void time(const Case& c, at::ScalarType type, at::MemoryFormat layout, OpsReport& report) const {
    const std::vector<int64_t>& shape = report.shape;
    const at::Tensor x = random({shape[0], shape[1], shape[2] / c.growth, shape[3] / c.growth}, type, layout);
    const at::Tensor b = random({shape[1]}, type, at::MemoryFormat::Contiguous);
    const auto add = [&](const std::string& call, size_t bytes, const std::function<void()>& work) {
      const double ms = median_ms(work);
      const char* const type_name = type == at::kHalf ? "fp16" : type == at::kBFloat16 ? "bf16" : "fp32";
      report.times.push_back({c.op, call, type_name,
                              layout == at::MemoryFormat::Contiguous ? "contiguous" : "channels-last", ms,
                              1e-6 * static_cast<double>(bytes) / ms});
    };
    const size_t bytes = x.nbytes() + c.run(x, b).nbytes();
    add(c.call, bytes, [&] { c.run(x, b); });
    if (!c.backward) return;
    const at::Tensor y = c.run(x.requires_grad_(), b.requires_grad_());
    const at::Tensor dy = random(y.sizes(), type, layout);
    add(c.call + std::string(", backward"), bytes + x.nbytes(),
        [&] { torch::autograd::grad({y}, {x, b}, {dy}, /*retain_graph=*/true); });
  }

 private:
  c10::Device device_;
  int iterations_;
};

}  // namespace

OpsReport benchmark_ops(const runtime::Options& options, std::optional<int> iterations) {
  const runtime::Target target = runtime::choose_target(options);
  const c10::DeviceGuard on_device(target.device);
  const ops::ReferenceScope scope(options.reference_ops);
  const Bench bench(target.device, iterations.value_or(target.device.is_cpu() ? 5 : 15));
  OpsReport report{.device = target.device.str(),
                   .device_name = target.device_name,
                   .ops = options.reference_ops ? "reference" : "fused",
                   .shape = shape_for(options, target),
                   .times = {}};
  {
    const at::Tensor from = bench.random(report.shape, at::kFloat, at::MemoryFormat::Contiguous);
    const at::Tensor to = from.clone();
    report.copy_gb_per_s = 2e-6 * static_cast<double>(from.nbytes()) / bench.median_ms([&] { to.copy_(from); });
  }
  std::vector<at::ScalarType> types{target.dtype};
  if (!target.device.is_cpu() && options.precision == runtime::Precision::kAuto) {
    types = {at::kHalf, at::kBFloat16, at::kFloat};
  }
  for (const Case& c : cases()) {
    for (const at::ScalarType type : types) {
      for (const auto layout : {at::MemoryFormat::Contiguous, at::MemoryFormat::ChannelsLast}) {
        bench.time(c, type, layout, report);
      }
    }
  }
  return report;
}

}  // namespace gan::jobs
