#include "weights_convert/stylegan2/tensorflow_layout.h"

#include <algorithm>
#include <utility>

#include "base/huge_pages.h"

namespace gan::convert::stylegan2 {
namespace {

using checkpoint::Array;

/// Reads `weight` as [taps, in, out], and writes it as [out, in, taps].
Array reordered(const Array& weight, std::vector<int64_t> shape, bool reverse_taps) {
  constexpr int64_t kTile = 8;  // rows that are a power of two apart share a set of the cache, which has 8 ways
  const int64_t outs = shape[0];
  const int64_t ins = shape[1];
  const int64_t taps = weight.size() / (outs * ins);
  const std::shared_ptr<float> result = allocate_floats(weight.size());
  for (int64_t first_in = 0; first_in < ins; first_in += kTile) {
    const int64_t count = std::min(kTile, ins - first_in);
    for (int64_t first_out = 0; first_out < outs; first_out += kTile) {
      for (int64_t tap = 0; tap < taps; ++tap) {
        const float* from = weight.data.get() + (tap * ins + first_in) * outs;
        float* to = result.get() + first_in * taps + (reverse_taps ? taps - 1 - tap : tap);
        for (int64_t out = first_out; out < std::min(first_out + kTile, outs); ++out) {
          for (int64_t in = 0; in < count; ++in) to[(out * ins + in) * taps] = from[in * outs + out];
        }
      }
    }
  }
  return {std::move(shape), result};
}

std::vector<int64_t> conv_shape(const Array& weight) {
  return {weight.shape[3], weight.shape[2], weight.shape[0], weight.shape[1]};
}

}  // namespace

Array dense_order(const Array& weight) { return reordered(weight, {weight.shape[1], weight.shape[0]}, false); }

Array conv_order(const Array& weight) { return reordered(weight, conv_shape(weight), false); }

Array flipped_conv_order(const Array& weight) { return reordered(weight, conv_shape(weight), true); }

Array plus_one(const Array& tensor) {
  std::vector<float> values(tensor.data.get(), tensor.data.get() + tensor.size());
  for (float& value : values) value += 1;
  return checkpoint::make_array(tensor.shape, std::move(values));
}

}  // namespace gan::convert::stylegan2
