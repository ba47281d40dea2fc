#pragma once

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

#include "models/generator_info.h"
#include "pipelines/generate/sample.h"

namespace gan::generate {

/// The places of a batch's tensors. All are float32, but for the seeds.
enum NetworkInput : uint8_t {
  kZ,           ///< [N,z_dim]
  kLabel,       ///< [N,c_dim], one-hot
  kTruncation,  ///< [N,num_ws]
  kTransform,   ///< [N,3,3]
  kSeeds,       ///< int64 [N]
  kShare,       ///< [N,1,1]: ws become offset + share * ws, so that seeds, saved latents and edits share a batch
  kOffset,      ///< [N,num_ws,w_dim]
};

/// Turns samples into a batch's tensors on the CPU. The share and the offset are there only `with_latents`. The last
/// sample is repeated until there are `count`.
std::vector<at::Tensor> network_inputs(const models::GeneratorInfo& model, std::span<const Sample* const> samples,
                                       int64_t count, bool with_latents);

/// The samples' own noise, as [count,1,H,W] for each of the model's noise layers in order. It follows the tensors
/// above.
std::vector<at::Tensor> noise_inputs(const models::GeneratorInfo& model, std::span<const Sample* const> samples,
                                     int64_t count);

}  // namespace gan::generate
