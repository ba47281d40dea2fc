// What a user should take a second look at in a result, and the flags to try.
#pragma once

#include <vector>

#include "pipelines/restore/face_finder.h"

namespace gan::restore {

/// Warns of a photo with no faces, without a face that --faces names, or with one that is much larger than a crop.
void warn_of_faces(const FoundFaces& faces, const Settings& settings, std::vector<Warning>& warnings);

/// Warns of an RGB picture that has one tone, and that --gray auto still takes for colour.
void warn_of_sepia(const at::Tensor& picture, const Settings& settings, std::vector<Warning>& warnings);

}  // namespace gan::restore
