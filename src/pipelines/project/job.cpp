#include "pipelines/project/job.h"

#include <list>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/partial_file.h"
#include "jobs/writer.h"
#include "pipelines/project/load_models.h"
#include "pipelines/project/session.h"
#include "pipelines/project/target.h"

namespace gan::project {

int64_t run(const Job& job, const jobs::Observer& observer) {
  if (std::error_code ignored; job.recursive && std::filesystem::equivalent(job.target, job.files.folder, ignored)) {
    throw UsageError(
        "with --recursive, results in the folder of --target would be taken for targets. Pass another --outdir.");
  }
  const std::vector<jobs::Input> inputs =
      jobs::list_pictures({job.target, job.recursive, {job.files.folder}, "--target"});
  if (job.save_video) media::check_encoder(job.files.folder / "proj.mp4");
  const Models models = load_models(job);
  const auto detector_weights = job.align ? std::optional(load_detector_weights(job)) : std::nullopt;
  ResultFiles files(job, inputs, settings_provenance(job, models, detector_weights));

  std::list<Picture> pictures;
  for (int64_t i = 0; i < std::ssize(inputs); ++i) {
    if (job.files.shard.takes(i)) pictures.push_back({files.output_of(inputs[i])});
  }
  const int64_t pending =
      std::ranges::count_if(pictures, [](const Picture& picture) { return picture.output.is_pending(); });
  ProjectorSession session(job, models, files, observer, std::max<int64_t>(pending, 1));
  const auto detector = job.align
                            ? std::optional(restore::load_detector(*detector_weights, session.target(), job.runtime))
                            : std::nullopt;
  const weights::PictureShape shape = models::GeneratorInfo(models.generator).picture;
  observer.started(std::nullopt);

  jobs::Writer writer(observer, session.target().threads, session.batch());
  while (!pictures.empty() && !interrupted()) {
    std::vector<Picture*> batch;
    auto end = pictures.begin();
    for (; end != pictures.end() && std::ssize(batch) < session.batch(); ++end) {
      if (!end->output.is_pending()) continue;
      jobs::attempt(end->output, [&] {
        end->target = read_target(end->output.key.value("target", ""), shape, session.target().device,
                                  detector ? &*detector : nullptr);
        prepare_folder(end->output.path.parent_path());
        batch.push_back(&*end);
      });
    }
    session.project(batch);
    for (; pictures.begin() != end; pictures.pop_front()) {
      const Picture& picture = pictures.front();
      if (picture.output.is_pending() && !picture.projection.pixels.defined()) continue;
      writer.add(picture.output, [&files, picture](const jobs::Output& output) {
        files.write(output, picture.target, picture.projection, picture.complete);
      });
    }
  }
  return writer.finish();
}

}  // namespace gan::project
