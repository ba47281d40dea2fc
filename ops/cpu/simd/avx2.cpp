#define GAN_SIMD avx2
#include "ops/cpu/simd/table.h"
