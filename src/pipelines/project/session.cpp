#include "pipelines/project/session.h"

#include <chrono>
#include <numeric>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/system.h"
#include "base/text.h"
#include "jobs/writer.h"
#include "runtime/gpu.h"
#include "runtime/memory.h"

namespace gan::project {
namespace {

using Clock = std::chrono::steady_clock;

/// An interrupt ends ffmpeg, and must not cost the search's own files too.
void unless_interrupted(const std::function<void()>& work) {
  try {
    if (!interrupted()) work();
  } catch (const UserError&) {
    if (!interrupted()) throw;
  }
}

}  // namespace

ProjectorSession::ProjectorSession(const Job& job, const Models& models, ResultFiles& files,
                                   const jobs::Observer& observer, int64_t targets)
    : job_(job),
      models_(models),
      files_(files),
      observer_(observer),
      origin_(models::GeneratorInfo(models.generator).origin),
      target_(runtime::choose_target(job.runtime)),
      plan_(plan_for(models, job, target_, targets)),
      fallback_(target_.dtype, job.runtime.deterministic, origin_, [this] {
        runtime::Target exact = target_;
        exact.dtype = at::kFloat;
        return std::make_unique<Projector>(models_, job_.settings, exact, runtime::Plan(), job_.runtime.reference_ops);
      }) {
  if (target_.device.is_cpu()) keep_freed_memory();
}

void ProjectorSession::project(std::span<Picture* const> pictures) {
  while (!pictures.empty() && !interrupted()) {
    const std::span<Picture* const> batch = pictures.first(std::min<size_t>(plan_.batch, pictures.size()));
    if (runtime::has_memory_for([&] { project_batch(batch); })) {
      pictures = pictures.subspan(batch.size());
    } else {
      make_room();
    }
  }
}

void ProjectorSession::project_batch(std::span<Picture* const> batch) {
  if (!projector_) projector_.emplace(models_, job_.settings, target_, plan_, job_.runtime.reference_ops);
  search(*projector_, batch);
  for (Picture* const& picture : batch) {
    if (!picture->projection.pixels.defined() && fallback_.applies()) search(fallback_.network(), {&picture, 1});
    if (picture->projection.pixels.defined()) continue;
    picture->output.error = concat(origin_, ": it gives values that are not finite, even in fp32. The weights are ",
                                   "damaged, or the latent of --start is far too large.");
  }
}

void ProjectorSession::search(Projector& projector, std::span<Picture* const> batch) {
  constexpr auto kTimeBetweenSaves = std::chrono::seconds(30);
  const Clock::time_point start = Clock::now();
  std::vector<at::Tensor> targets;
  std::vector<std::optional<ResultFiles::Video>> videos(batch.size());
  for (Picture* picture : batch) {
    if (job_.save_video) videos[targets.size()].emplace(picture->output, picture->target);
    targets.push_back(picture->target);
  }

  Clock::time_point saved = start;
  observer_.advanced(0, job_.settings.most_steps(), "");
  projector.search(targets, [&](Projector::Step step) {
    for (size_t i = 0; const at::Tensor& image : std::exchange(step.images, {})) {
      std::optional<ResultFiles::Video>& video = videos[i++];
      if (video && image.defined()) unless_interrupted([&] { video->add(image); });
    }
    const double lpips = std::reduce(step.lpips.begin(), step.lpips.end(), 0.0) / static_cast<double>(batch.size());
    observer_.advanced(step.number, job_.settings.most_steps(), "LPIPS " + fixed(lpips, 4));
    if (Clock::now() - saved > kTimeBetweenSaves) {
      save_so_far(projector, batch);
      saved = Clock::now();
    }
    return !interrupted();
  });

  for (size_t i = 0; Projection& projection : projector.best()) {
    Picture& picture = *batch[i];
    std::optional<ResultFiles::Video>& video = videos[i++];
    if (video && projection.pixels.defined()) unless_interrupted([&] { files_.finish(picture.output, *video); });
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    picture.output.details.update({{"lpips", projection.lpips},
                                   {"psnr", projection.psnr},
                                   {"steps", projection.steps},
                                   {"seconds", elapsed.count() / static_cast<double>(batch.size())}});
    picture.projection = std::move(projection);
    picture.complete = !interrupted();
  }
}

/// A file that cannot be written is tried again, and reported, when the search ends.
void ProjectorSession::save_so_far(Projector& projector, std::span<Picture* const> batch) {
  for (auto picture = batch.begin(); const Projection& projection : projector.best()) {
    jobs::Output output = (*picture)->output;
    const at::Tensor& target = (*picture++)->target;
    if (projection.pixels.defined())
      jobs::attempt(output, [&] { files_.write(output, target, projection, /*complete=*/false); });
  }
}

void ProjectorSession::make_room() {
  projector_.reset();
  fallback_.release();
  if (!target_.device.is_cpu()) {
    runtime::gpu::release_workspaces();
    runtime::gpu::release_cache();
  }
  if (plan_.batch == 1 || job_.runtime.deterministic) {
    throw UserError(concat(origin_, ": ", target_.device, " ran out of memory while projecting at batch ", plan_.batch,
                           ". ",
                           plan_.batch > 1           ? "Pass a smaller --batch"
                           : target_.device.is_cpu() ? kFreeMemory
                                                     : "Free some, or pass --device cpu",
                           "."));
  }
  plan_.batch = runtime::halved_batch(target_, plan_.batch);
}

}  // namespace gan::project
