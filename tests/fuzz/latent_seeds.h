#pragma once

#include "tests/fuzz/seeds.h"

namespace gan::fuzz {

/// A small file of each layout of z, w, noise and directions.
Seeds latent_seeds();

}  // namespace gan::fuzz
