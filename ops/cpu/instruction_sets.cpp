#include "ops/cpu/instruction_sets.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "ops/cpu_runtime.h"

namespace gan::ops::cpu {

std::span<const InstructionSet> instruction_sets() {
  static const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  static const std::array<InstructionSet, 3> sets = {{
      {"avx512", avx2 && __builtin_cpu_supports("avx512f"), &simd::avx512::kKernels},
      {"avx2", avx2, &simd::avx2::kKernels},
      {"portable", true, &simd::portable::kKernels},
  }};
  return sets;
}

const InstructionSet& best_instruction_set(const char* ceiling) {
  const auto sets = instruction_sets();
  const auto named =
      std::ranges::find(sets, std::string_view(ceiling == nullptr ? "" : ceiling), &InstructionSet::name);
  return *std::ranges::find(named == sets.end() ? sets.begin() : named, sets.end(), true, &InstructionSet::supported);
}

const InstructionSet& chosen_instruction_set() {
  static const InstructionSet& chosen = best_instruction_set(std::getenv("GAN_OPS_CPU"));
  return chosen;
}

const char* instruction_set() { return chosen_instruction_set().name; }

}  // namespace gan::ops::cpu
