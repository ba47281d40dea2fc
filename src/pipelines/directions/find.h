// Finds the directions themselves, and encodes their file.
#pragma once

#include <ATen/core/Tensor.h>

#include "pipelines/directions/job.h"
#include "runtime/target.h"

namespace gan::directions {

/// All are float32, on the CPU.
struct Directions {
  at::Tensor vectors;     ///< [K,w_dim]
  at::Tensor deviations;  ///< of w along each
  at::Tensor mean;        ///< of w
  at::Tensor shares;      ///< of its variance that each accounts for
};

/// The observer hears of the samples as they are drawn.
Directions find(const Job& job, const weights::GeneratorModel& model, const runtime::Target& target,
                const jobs::Observer& observer);

/// The record of the model and the method.
jobs::Provenance provenance_of(const Job& job, const weights::GeneratorModel& model);

/// The bytes of an .npz in GANSpace's layout.
std::string encode(const Directions& found, std::string_view provenance);

}  // namespace gan::directions
