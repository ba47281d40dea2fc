#include "pipelines/generate/images.h"

#include "base/error.h"
#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "pipelines/generate/origin.h"
#include "pipelines/generate/output_names.h"
#include "pipelines/generate/render_to_files.h"
#include "pipelines/generate/sample_list.h"

namespace gan::generate {

int64_t render_images(const ImagesJob& job, const jobs::Observer& observer) {
  weights::GeneratorModel model = hub::open_network(job.network);
  const models::GeneratorInfo info(model);
  const SampleList samples(job.request, info);
  if (!job.origin.file.empty()) check_origin(job.origin, {samples.joint_provenance(), samples[0].output->provenance});
  if (!job.output.empty() && samples.size() > 1) {
    throw UsageError(concat("-o names one picture, but there are ", samples.size(), ". Give it a folder."));
  }
  std::optional<Grid> grid = job.grid;
  if (!grid && !job.cell_style.is_plain()) grid = grid_for(samples.size(), samples.for_each_base());
  if (grid && grid->cells() < samples.size())
    log::info(concat("grid.png shows the first ", grid->cells(), " pictures."));

  const int64_t pictures = job.files.shard.share_of(samples.size());
  GeneratorSession session(std::move(model), job.generator_options(), pictures,
                           samples.has_offsets() || job.save_latents);
  ImageWriter::Settings settings{.contact_sheet = grid, .cell_style = job.cell_style, .inputs = samples.files()};
  if (grid || !job.format) settings.joint_provenance = samples.joint_provenance();
  ImageWriter writer(job, session, observer, settings);
  prepare_folder(job.files.folder);
  observer.started(pictures);

  const auto sample_at = [&](int64_t number, bool /*wait*/) {
    if (number >= samples.size()) return std::optional<Sample>();
    std::optional sample = samples[number];
    if (!job.output.empty()) name_output_at(job, job.output, sample->output.value());
    return sample;
  };
  return render_to_files(sample_at, session, writer);
}

}  // namespace gan::generate
