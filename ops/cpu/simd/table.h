// The table of kernels for one instruction set. It is included once for each set, by the source file of that name.
#pragma once

#include "ops/cpu/simd/kernels.h"

#include "ops/cpu/simd/normalise.h"
#include "ops/cpu/simd/strip.h"
#include "ops/cpu/simd/styled.h"
#include "ops/cpu/simd/winograd.h"

namespace gan::ops::cpu::simd::GAN_SIMD {

// NOLINTNEXTLINE(misc-definitions-in-headers)
constinit const Kernels kKernels = {.lanes = kLanes,
                                    .strip_scratch_floats = kStripScratchFloats,
                                    .filter_strip = filter_strip,
                                    .panel_outputs = kPanelOutputs,
                                    .transform_weights = transform_weights,
                                    .convolve_block = convolve_block,
                                    .multiply_panel = multiply_panel<>,
                                    .blur_styled_row = blur_styled_row,
                                    .styled_row = styled_row,
                                    .sum_pixels = sum_pixels,
                                    .normalise_pixels = normalise_pixels};

}  // namespace gan::ops::cpu::simd::GAN_SIMD
