#pragma once

namespace gan::models {

/// What StyleGAN2 adds to its maps: the model's own noise, noise that follows from the seed, or none.
enum class NoiseMode { kConst, kRandom, kNone };

}  // namespace gan::models
