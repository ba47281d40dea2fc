// Rounding divisions, for any dividend and a positive divisor. They are static so that code built for one
// instruction set never lends its copy to another.
#pragma once

#include <cstdint>

namespace gan::ops::cpu {

static constexpr int64_t floor_div(int64_t a, int64_t b) { return (a >= 0 ? a : a - b + 1) / b; }
static constexpr int64_t ceil_div(int64_t a, int64_t b) { return floor_div(a + b - 1, b); }
static constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

}  // namespace gan::ops::cpu
