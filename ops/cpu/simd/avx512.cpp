#define GAN_SIMD avx512
#include "ops/cpu/simd/table.h"
