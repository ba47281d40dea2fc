// Which way up a photo lies. The detector knows only upright faces, but gives one that lies sideways or upside down
// any score from 0 to 0.999, so its scores alone do not tell. It does tell a small patch from that patch turned.
#pragma once

#include <vector>

#include "pipelines/restore/networks.h"

namespace gan::restore {

/// The quarter turns, anticlockwise, after which the detector is likely to find more in `picture`; 0 if it looks
/// upright or has no faces. `candidates` is what `detect` gave for it, with the faint ones. This looks at a tenth of
/// the pixels of a usual search, or at up to half if no face is clear.
int likely_turn(const Networks& networks, const at::Tensor& picture, const std::vector<Detection>& candidates);

/// How strongly a search speaks for its turn of the picture. It is 0 unless a face scores about 0.9.
double evidence_of(const std::vector<Detection>& candidates);

}  // namespace gan::restore
