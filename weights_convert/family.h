// Which network a checkpoint holds, by the names of its tensors.
#pragma once

#include <optional>

#include "weights/faces/networks.h"
#include "weights_convert/network.h"

namespace gan::convert {

/// CodeFormer for inpainting has the names of that for colorization.
std::optional<weights::FaceNetwork> which_face_network(const Network& network);

/// The last three are StyleGAN2.
enum class Dialect { kStyleGan3, kNvidia, kTensorFlow, kRosinality };

/// Throws a ContentError for any other network, which names its family if that is known.
Dialect which_generator(const Network& network);

}  // namespace gan::convert
