#include <ATen/ops/randint.h>

#include <chrono>

#include "base/error.h"
#include "base/system.h"
#include "jobs/measuring.h"
#include "pipelines/project/load_models.h"

namespace gan::project {

jobs::BenchmarkReport benchmark(const Job& given, const jobs::BenchmarkOptions& options) {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  Clock::time_point last = Clock::now();
  const Models models = load_models(given);
  const runtime::Target target = runtime::choose_target(given.runtime);
  const int warm_ups = target.device.is_cpu() ? 1 : 3;
  if (target.device.is_cpu()) keep_freed_memory();
  Job job = given;
  const runtime::Plan plan = plan_for(models, job, target, job.runtime.batch.value_or(1));
  job.settings.steps = warm_ups + options.iterations.value_or(target.device.is_cpu() ? 3 : 100);
  Projector projector(models, job.settings, target, plan, job.runtime.reference_ops);

  const models::GeneratorInfo info(models.generator);
  jobs::BenchmarkReport report = jobs::describe_run(target, job.runtime, plan.batch);
  report.timed = "A step";
  report.network = info.origin;
  report.resolution = info.picture.height;
  report.width = info.picture.width;
  report.load_seconds = Milliseconds(Clock::now() - last).count() / 1000;

  const at::Tensor noise =
      at::randint(256, {info.picture.height, info.picture.width, info.picture.channels}, at::kByte);
  std::vector<double> times;
  projector.search(std::vector(plan.batch, noise), [&](const Projector::Step& step) {
    const Clock::time_point now = Clock::now();
    if (step.number > warm_ups) times.push_back(Milliseconds(now - last).count());
    last = now;
    return true;
  });
  if (times.empty())
    throw UserError(info.origin + ": it gives values that are not finite. Time it with --precision fp32.");
  projector.best();  // Its memory counts too.
  report.iterations = static_cast<int>(times.size());
  report.ms_per_image = jobs::median(times) / plan.batch;
  report.peak_memory_mib = jobs::peak_memory_mib(target.device);
  return report;
}

}  // namespace gan::project
