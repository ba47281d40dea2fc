#include "ops/tuning/conv_padding.h"

#include <ATen/ops/empty.h>

#include <algorithm>

#include "ops/conv2d.h"

namespace gan::ops::tuning {
namespace {

Channels round_up(Channels channels, int64_t in_multiple, int64_t out_multiple) {
  const auto round = [](int64_t count, int64_t multiple) { return (count + multiple - 1) / multiple * multiple; };
  return {round(channels.in, in_multiple), round(channels.out, out_multiple)};
}

/// The paddings to time, with the default first. A 1x1 convolution is bound by memory, and so is best with the least
/// padding.
std::vector<Channels> candidates(const ConvShape& shape, const c10::TensorOptions& options) {
  const bool tensor_cores = !options.device().is_cpu() && options.dtype().itemsize() == 2;
  const int64_t usual = tensor_cores && shape.kernel > 1 ? 32 : 16;
  std::vector<Channels> found{round_up(shape.channels, usual, usual)};
  if (!tensor_cores) return found;
  for (const int64_t in : {16, 32, 64}) {
    for (const int64_t out : {8, 16, 32, 64}) {
      const Channels padded = round_up(shape.channels, in, out);
      if (std::ranges::find(found, padded) == found.end()) found.push_back(padded);
    }
  }
  return found;
}

/// A map to time with. It is random, because a card multiplies zeros faster than it does real data.
at::Tensor random_map(at::IntArrayRef shape, const c10::TensorOptions& options) {
  return at::empty(shape, options, at::MemoryFormat::ChannelsLast).uniform_(-1, 1);
}

}  // namespace

Channels padded_channels(Tuner& tuner, const ConvShape& shape, const c10::TensorOptions& options) {
  constexpr double kMargin = 1.03;  // above the noise of the measurement
  const std::vector<Channels> paddings = candidates(shape, options);
  std::vector<Form> forms;
  forms.reserve(paddings.size());
  for (const Channels padded : paddings) {
    forms.push_back({c10::str(padded.in, ">", padded.out), [&, padded] {
                       return [x = random_map({shape.batch, padded.in, shape.size, shape.size}, options),
                               weight = random_map({padded.out, padded.in, shape.kernel, shape.kernel}, options),
                               padding = shape.padding] { conv2d(x, weight, padding); };
                     }});
  }
  const std::string key =
      c10::str("conv2d ", options.dtype(), " batch ", shape.batch, " size ", shape.size, " kernel ", shape.kernel,
               " padding ", shape.padding, " ", shape.channels.in, ">", shape.channels.out, " among ", paddings.size());
  return paddings[tuner.choose(options.device(), key, forms, kMargin)];
}

}  // namespace gan::ops::tuning
