#include "pipelines/images.h"

#include "base/files.h"
#include "pipelines/network.h"
#include "pipelines/png_files.h"

namespace gan::pipelines {

int64_t render_images(const ImagesJob& job, const ImagesObserver& observer) {
  Renderer renderer(open_network(job.network), job.settings, job.runtime, job.seeds.size());
  make_folder(job.outdir);
  if (observer.started) observer.started();
  return write_png_files(renderer, job, observer);
}

}  // namespace gan::pipelines
