// Real-ESRGAN on a device.
#pragma once

#include "imaging/pixels.h"
#include "runtime/picture_network.h"
#include "runtime/target.h"
#include "weights/model.h"

namespace gan::upscale {

struct Upscaler {
  /// Takes float32 [N,H,W,3] from 0 to 255, and gives it `scale` times as large, unbounded. If the upscaler folds, a
  /// fourth channel is models::RrdbNet's mask.
  runtime::PictureNetwork network{};
  int64_t scale = 2;
  int64_t fold = 2;     ///< it divides the sides that the network takes
  int64_t margin = 40;  ///< of a tile, in which its neighbours' pixels are seen
  /// Small tiles go through the network together, up to this many pixels. That changes only the rounding.
  int64_t pixels_at_once = 0;
};

Upscaler load_upscaler(const weights::FixedModel& model, const runtime::Target& target,
                       const runtime::Options& options);

/// Enlarges RGB pictures of 8 or 16 bits by the upscaler's scale. `tile` is the side of the pieces that the network
/// gets, apart from their margins; with 0 it gets each picture whole. Pieces that do not fit in memory together go one
/// at a time.
std::vector<at::Tensor> enlarge_rgb(const Upscaler& upscaler, const std::vector<at::Tensor>& pictures, int64_t tile);

/// Enlarges a picture of any channels. Gray stays gray, and alpha goes through the network as a gray picture.
at::Tensor enlarge(const Upscaler& upscaler, const at::Tensor& picture, int64_t tile);

/// The size that `enlarge` gives. Throws a UserError, which names no file, if that is beyond the limit for pictures.
imaging::Size enlarged_size(const Upscaler& upscaler, imaging::Size size);

}  // namespace gan::upscale
