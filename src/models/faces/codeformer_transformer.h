#pragma once

#include "models/parts.h"

namespace gan::models::codeformer {

/// The transformer maps the encoder's latent, float32 [N,256,16,16], to each token's logits. It multiplies in the
/// site's type, but keeps its tokens and its logits in float32.
std::shared_ptr<Layer> make_transformer(const Site& root);

}  // namespace gan::models::codeformer
