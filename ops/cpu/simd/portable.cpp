#define GAN_SIMD portable
#include "ops/cpu/simd/table.h"
