// The builds of the vector code, and the choice among them.
#pragma once

#include <span>

#include "ops/cpu/simd/kernels.h"

namespace gan::ops::cpu {

struct InstructionSet {
  const char* name;
  bool supported;  ///< by this processor
  const simd::Kernels* kernels;
};

/// Every instruction set of this build, the best first. The last runs on any processor.
std::span<const InstructionSet> instruction_sets();

/// The best supported set that is no better than the one called `ceiling`. Null or an unknown name sets no limit.
const InstructionSet& best_instruction_set(const char* ceiling);

/// The best supported set that GAN_OPS_CPU allows, chosen once.
const InstructionSet& chosen_instruction_set();

/// The kernels of kernels.h with the vector code of a given set.
void filtered_lrelu(const detail::FilteredLReluProblem& problem, const simd::Kernels& kernels);
void conv3x3(const detail::Conv3x3Problem& problem, const simd::Kernels& kernels);
void group_norm(const detail::GroupNormProblem& problem, const simd::Kernels& kernels);

}  // namespace gan::ops::cpu
