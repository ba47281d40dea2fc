#pragma once

namespace gan::models {

/// What StyleGAN2 adds to its maps: the model's own noise, noise that follows from the seed, none, or the maps that a
/// projector fitted, which then come with the sample.
enum class NoiseMode { kConst, kRandom, kNone, kFitted };

}  // namespace gan::models
