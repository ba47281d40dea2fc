// Restored faces back into the photo. Each costs what its own region of the canvas does.
#pragma once

#include "imaging/pixels.h"

namespace gan::restore {

/// Where a face has gone.
struct Pasted {
  imaging::Size face;
  imaging::Similarity to_canvas;
  double area = 0;  ///< in pixels of the canvas
};

/// Blends a square RGB face into `canvas`, which is gray or RGB, in bytes or 16 bits. The mask is soft: the face's
/// square less an edge of `2 * upscale`, within the skin, eyes, mouth and so on of `classes`, [512,512]. It is
/// scaled by `opacity`, and where it is 0 the canvas keeps its bits.
Pasted paste(const at::Tensor& canvas, const at::Tensor& face, const at::Tensor& classes,
             const imaging::Similarity& to_canvas, int64_t upscale, double opacity = 1);

/// Draws the face's square in green on an RGB canvas.
void draw_box(const at::Tensor& canvas, const Pasted& pasted);

}  // namespace gan::restore
