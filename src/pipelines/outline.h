#pragma once

#include <string>

#include "weights/model.h"

namespace gan::pipelines {

/// What a job needs to know of a generator, whatever its family.
struct Outline {
  explicit Outline(const weights::GeneratorModel& model);

  std::string origin;
  weights::Mapping mapping;
  int64_t num_ws = 0;
  weights::PictureShape picture;
  bool has_mean_latent = false, has_noise = false, has_transform = false;
};

}  // namespace gan::pipelines
