#include "pipelines/generate/images.h"

#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "pipelines/generate/render_to_files.h"
#include "pipelines/generate/sample_list.h"

namespace gan::generate {

int64_t render_images(const ImagesJob& job, const jobs::Observer& observer) {
  weights::GeneratorModel model = hub::open_network(job.network);
  const models::GeneratorInfo info(model);
  const SampleList samples(job.request, info);
  if (job.grid) ImageGrid::check_size("grid.png", *job.grid, info.picture);
  if (job.grid && job.grid->cells() < samples.size()) {
    log::info(concat("grid.png shows the first ", job.grid->cells(), " pictures."));
  }

  const int64_t pictures = job.files.shard.share_of(samples.size());
  GeneratorSession session(std::move(model), job.runtime, pictures, samples.has_offsets() || job.save_latents);
  ImageWriter::Settings settings{.contact_sheet = job.grid, .inputs = samples.files()};
  if (job.grid || !job.format) settings.joint_provenance = samples.joint_provenance();
  ImageWriter writer(job, session, observer, settings);
  prepare_folder(job.files.folder);
  observer.started(pictures);

  const auto sample_at = [&](int64_t number, bool /*wait*/) {
    return number < samples.size() ? std::optional(samples[number]) : std::nullopt;
  };
  return render_to_files(sample_at, session, writer);
}

}  // namespace gan::generate
