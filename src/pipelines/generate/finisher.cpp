#include "pipelines/generate/finisher.h"

#include "base/error.h"
#include "base/text.h"
#include "imaging/resize.h"
#include "runtime/memory.h"

namespace gan::generate {

const Finisher::Loaded& Finisher::load(const upscale::Choice& choice) {
  if (const auto found = loaded_.find(choice); found != loaded_.end()) return found->second;
  constexpr size_t kMostKept = 4;  // Each line of a jobs file may name another.
  if (loaded_.size() == kMostKept) loaded_.clear();
  const upscale::Weights files(choice, job_.weights_dir);
  const upscale::Upscaler upscaler = upscale::load_upscaler(files.open(), target_, job_.runtime);
  return loaded_.emplace(choice, Loaded{upscaler, files.provenance(), files.files()}).first->second;
}

imaging::Size Finisher::enlarged_size(const Finishing& finishing) {
  const imaging::Size size{drawn_.width, drawn_.height};
  return finishing.upscaler.name.empty() ? size : upscale::enlarged_size(load(finishing.upscaler).upscaler, size);
}

weights::PictureShape Finisher::shape(const Finishing& finishing) {
  const imaging::Size size = finishing.size.value_or(enlarged_size(finishing));
  return {size.width, size.height, drawn_.channels};
}

jobs::Provenance Finisher::provenance(const Finishing& finishing) {
  jobs::Provenance record = jobs::Provenance::object();
  if (!finishing.upscaler.name.empty()) {
    record = load(finishing.upscaler).provenance;
    if (finishing.tile != upscale::kUsualTile) record["tile"] = finishing.tile;
  }
  if (const imaging::Size enlarged = enlarged_size(finishing); finishing.size.value_or(enlarged) != enlarged) {
    record["size"] = concat(finishing.size->width, "x", finishing.size->height);
    if (finishing.fit != imaging::Fit::kCrop) record["fit"] = finishing.fit == imaging::Fit::kPad ? "pad" : "stretch";
  }
  return record;
}

std::vector<std::filesystem::path> Finisher::files(const Finishing& finishing) {
  return finishing.upscaler.name.empty() ? std::vector<std::filesystem::path>() : load(finishing.upscaler).files;
}

at::Tensor Finisher::finish(const at::Tensor& pixels, const Finishing& finishing) {
  if (finishing.upscaler.name.empty() && !finishing.size) return pixels;
  at::Tensor picture;
  const auto work = [&] {
    picture = pixels.to(target_.device);
    if (!finishing.upscaler.name.empty())
      picture = upscale::enlarge(load(finishing.upscaler).upscaler, picture, finishing.tile);
    if (finishing.size) picture = imaging::resize_to_fit(picture, *finishing.size, finishing.fit);
  };
  if (runtime::has_memory_for(work)) return picture;
  throw UserError(
      concat(target_.device, " ran out of memory for the enlarged picture. Pass a smaller --tile, --batch or --size."));
}

}  // namespace gan::generate
