// Which network a checkpoint holds, by the names of its tensors.
#pragma once

#include <optional>

#include "weights/fixed/networks.h"
#include "weights_convert/network.h"

namespace gan::convert {

/// The fixed network that has these tensor names, if any. CodeFormer for inpainting has the same names as that for
/// colorization, so it is reported as kColorization. Throws a ContentError for a CodeFormer whose training is
/// unfinished.
std::optional<weights::FixedNetwork> which_fixed_network(const Network& network);

/// The code base that saved a generator. kNvidia, kTensorFlow and kRosinality are all StyleGAN2.
enum class Dialect { kStyleGan3, kNvidia, kTensorFlow, kRosinality };

/// The generator's dialect. For any other network, throws a ContentError that names its family if that is known.
Dialect which_generator(const Network& network);

}  // namespace gan::convert
