#include "pipelines/generate/images.h"

#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "pipelines/generate/production.h"
#include "pipelines/generate/series.h"

namespace gan::pipelines {

int64_t render_images(const ImagesJob& job, const Observer& observer) {
  weights::GeneratorModel model = hub::open_network(job.network);
  const Outline outline(model);
  const Series series = SeriesMaker(outline).make(job.request);
  if (job.grid) {
    Sheet::check_size("grid.png", *job.grid, outline.picture);
    if (job.grid->cells() < series.size())
      log::info(concat("grid.png shows the first ", job.grid->cells(), " pictures."));
  }
  const Recorder recorder(model);
  const int64_t pictures = job.delivery.shard.share_of(series.size());
  Renderer renderer(std::move(model), job.runtime,
                    {pictures, series.has_offsets() || job.delivery.save_latents, job.request.settings.noise_mode});

  const bool has_joint_file = job.grid || !job.delivery.format;
  Production production(job, renderer, recorder, observer, {has_joint_file ? series.record() : Record(), job.grid});
  production.destinations().protect(series.files());
  prepare_folder(job.delivery.outdir);
  if (observer.started) observer.started(pictures);
  return production.run(0, series.size(), [&](int64_t number) {
    Item item = series[number];
    return Entry{number, std::move(item.shot), production.destinations().order(item.key, item.stem, item.record)};
  });
}

}  // namespace gan::pipelines
