// Which network a checkpoint holds. A refusal is a ContentError that names the family.
#pragma once

#include <optional>

#include "containers/value.h"
#include "weights/faces/networks.h"
#include "weights_convert/network.h"

namespace gan::convert {

/// These files have no named tensors to go by, so they are known by their root.
void refuse_tensorflow_networks(const containers::Value& root);

/// Goes by the names of the tensors. CodeFormer for inpainting has the names of that for colorization.
std::optional<weights::FaceNetwork> which_face_network(const Network& network);

/// Goes by the names of the tensors.
void require_stylegan3(const Network& network);

}  // namespace gan::convert
