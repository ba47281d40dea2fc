#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/numpy_random.h"
#include "jobs/output.h"
#include "pipelines/generate/request.h"

namespace gan::generate {

/// One picture of a job: what the network needs to draw it, where it goes, and in the end its pixels.
struct Sample {
  uint32_t seed = 0;  ///< of whatever is random: z, the class and the noise
  PictureSettings settings{};
  std::vector<float> z{};             ///< takes the place of the seed's z, unless it is empty
  std::vector<float> offset{};        ///< [num_ws,w_dim] or empty; it is added to the truncated ws
  bool offset_alone = false;          ///< the ws are the offset, and the mapping network has no say
  std::vector<float> label_vector{};  ///< [c_dim]; takes the place of the class's one-hot label, unless it is empty
  std::shared_ptr<const checkpoint::Arrays> noise{};  ///< a map for each layer, which wins over the noise mode; or null

  struct Variation {
    uint32_t number;
    double radius;
  };
  std::optional<Variation> variation{};  ///< a step that `complete_offset` has yet to add to the offset

  struct Mix {
    Seeds rows;
    std::shared_ptr<const Sample> donor;
  };
  std::optional<Mix> mix{};  ///< rows of another sample's ws, which `complete_offset` has yet to put in

  std::string name{};                    ///< of its file, such as "seed0007", unless the output has a path already
  std::optional<jobs::Output> output{};  ///< a sample without one is only drawn for a contact sheet
  std::optional<int64_t> cell{};         ///< its place on the contact sheet
  std::vector<std::string> cell_label{};
  bool repeats = false;      ///< it looks like the sample one frame before it
  bool needs_pixels = true;  ///< a sample that needs none only keeps its place in the order

  // GeneratorSession::run gives these, on the host.
  at::Tensor pixels{};  ///< uint8 [H,W,C]; undefined if the sample needs none, or if the values were not finite
  at::Tensor ws{};      ///< float32 [num_ws,w_dim], from a session `with_latents`

  /// Has the sample drawn from these ws, [num_ws,w_dim].
  void use_ws(std::vector<float> given) {
    z.clear();
    offset = std::move(given);
    offset_alone = true;
  }

  /// Its class among a model's `classes`, or nullopt where the class has no say. A random class is
  /// RandomState(seed).randint(classes).
  std::optional<int64_t> label(int64_t classes) const {
    if (classes == 0 || offset_alone) return std::nullopt;
    if (const auto* const given = std::get_if<int64_t>(&settings.label)) return *given;
    return NumpyRandom(seed).below(static_cast<uint32_t>(classes));
  }
};

}  // namespace gan::generate
