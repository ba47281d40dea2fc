#pragma once

#include <map>

#include "pipelines/generate/job.h"
#include "pipelines/upscale/upscaler.h"

namespace gan::generate {

/// Enlarges and resizes rendered pictures on the device. An upscaler is loaded when it is first named. Failures are
/// UserErrors.
class Finisher {
 public:
  /// `drawn` is the shape of the pictures that it will get. `job` must outlive it.
  Finisher(const Job& job, runtime::Target target, const weights::PictureShape& drawn)
      : job_(job), target_(std::move(target)), drawn_(drawn) {}

  weights::PictureShape shape(const Finishing& finishing);

  /// The settings that change the pixels.
  jobs::Provenance provenance(const Finishing& finishing);

  /// The weights that have been loaded for it.
  std::vector<std::filesystem::path> files(const Finishing& finishing);

  /// Gives `pixels` themselves if there is nothing to do, and otherwise a picture on the device.
  at::Tensor finish(const at::Tensor& pixels, const Finishing& finishing);

 private:
  struct Loaded {
    upscale::Upscaler upscaler;
    jobs::Provenance provenance;
    std::vector<std::filesystem::path> files;
  };

  const Loaded& load(const upscale::Choice& choice);
  /// The size before any resizing.
  imaging::Size enlarged_size(const Finishing& finishing);

  const Job& job_;
  runtime::Target target_;
  weights::PictureShape drawn_;
  std::map<upscale::Choice, Loaded> loaded_;
};

}  // namespace gan::generate
