#pragma once

#include <optional>
#include <string>

#include "pipelines/generate/shot.h"
#include "weights/model.h"

namespace gan::pipelines {

/// What a job needs to know of a generator, whatever its family.
struct Outline {
  explicit Outline(const weights::GeneratorModel& model);

  /// The elements of one picture's w.
  int64_t w_size() const { return num_ws * mapping.w_dim; }
  /// Nothing where the class has no say. A random one is RandomState(seed).randint(c_dim).
  std::optional<int64_t> label_of(const Shot& shot) const;

  std::string origin;
  weights::Mapping mapping;
  int64_t num_ws = 0;
  weights::PictureShape picture;
  bool has_mean_latent = false, has_noise = false, has_transform = false;
};

}  // namespace gan::pipelines
