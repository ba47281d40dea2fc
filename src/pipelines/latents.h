// From seeds and settings to a generator's inputs.
#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <span>
#include <vector>

#include "pipelines/images.h"
#include "weights/model.h"

namespace gan::pipelines {

/// Throws a UserError if the model cannot be rendered with these settings, and notes in the log any that it ignores.
void check_settings(const weights::Model& model, const PictureSettings& settings);

/// The class of a seed's picture; nothing for an unconditional model. A random one is RandomState(seed).randint(c_dim).
std::optional<int64_t> label_of(const weights::Mapping& mapping, const PictureSettings& settings, uint32_t seed);

/// z, label, truncation and transform on the CPU, as stylegan3::Inputs describes them.
std::vector<at::Tensor> make_inputs(const weights::StyleGan3Architecture& architecture, const PictureSettings& settings,
                                    std::span<const uint32_t> seeds);

}  // namespace gan::pipelines
