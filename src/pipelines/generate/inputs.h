// From shots to a generator's inputs.
#pragma once

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

#include "pipelines/generate/outline.h"
#include "pipelines/generate/shot.h"

namespace gan::pipelines {

/// The members of models::Inputs, on the CPU: `share` and `offset` only `with_latents`. The last shot is repeated
/// until there are `count`.
std::vector<at::Tensor> make_inputs(const Outline& model, std::span<const Shot* const> shots, int64_t count,
                                    bool with_latents);

}  // namespace gan::pipelines
