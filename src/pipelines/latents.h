// From seeds and settings to a generator's inputs.
#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <span>
#include <vector>

#include "pipelines/images.h"
#include "pipelines/outline.h"

namespace gan::pipelines {

/// Throws a UserError if the model cannot be rendered with these settings, and notes in the log any that it ignores.
void check_settings(const Outline& model, const PictureSettings& settings);

/// The class of a seed's picture; nothing for an unconditional model. A random one is RandomState(seed).randint(c_dim).
std::optional<int64_t> label_of(const weights::Mapping& mapping, const PictureSettings& settings, uint32_t seed);

/// The members of models::Inputs, on the CPU.
std::vector<at::Tensor> make_inputs(const Outline& model, const PictureSettings& settings,
                                    std::span<const uint32_t> seeds);

}  // namespace gan::pipelines
