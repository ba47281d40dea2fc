#include "ops/detail/filtered_lrelu_arguments.h"

namespace gan::ops::detail {

std::string filtered_lrelu_signature(const std::string& first_arguments, const std::string& results) {
  return "(" + first_arguments +
         ", Tensor? fu=None, Tensor? fd=None, Tensor? b=None, int up=1, int down=1, int[4] padding=0, "
         "float gain=1.4142135623730951, float slope=0.2, float? clamp=None, bool flip_filter=False) -> " +
         results;
}

FilteredLReluOptions filtered_lrelu_options(const OptionalTensor& fu, const OptionalTensor& fd, const OptionalTensor& b,
                                            int64_t up, int64_t down, at::IntArrayRef padding, double gain,
                                            double slope, std::optional<double> clamp, bool flip_filter) {
  TORCH_CHECK(padding.size() == 4, kFilteredLReluName, ": padding must be [left, right, top, bottom], but is ",
              padding);
  return {fu, fd, b, up, down, {padding[0], padding[1], padding[2], padding[3]}, gain, slope, clamp, flip_filter};
}

std::array<int64_t, 2> check_filtered_lrelu(const at::Tensor& x, int64_t channels, const FilteredLReluOptions& o) {
  if (given(o.b)) check_companion(kFilteredLReluName, "b", *o.b, x, {channels}, x.scalar_type());
  TORCH_CHECK(o.gain > 0, kFilteredLReluName, ": gain must be above 0, but is ", o.gain);
  TORCH_CHECK(o.slope >= 0, kFilteredLReluName, ": slope must be at least 0, but is ", o.slope);
  clamp_or_infinity(kFilteredLReluName, o.clamp);
  const FilterSize up_taps = check_filter(kFilteredLReluName, "fu", o.fu, x);
  const FilterSize down_taps = check_filter(kFilteredLReluName, "fd", o.fd, x);
  const int64_t height =
      resampled_size(kFilteredLReluName, x.size(2), o.up, 1, o.padding[2], o.padding[3], up_taps.height);
  const int64_t width =
      resampled_size(kFilteredLReluName, x.size(3), o.up, 1, o.padding[0], o.padding[1], up_taps.width);
  return {resampled_size(kFilteredLReluName, height, 1, o.down, 0, 0, down_taps.height),
          resampled_size(kFilteredLReluName, width, 1, o.down, 0, 0, down_taps.width)};
}

FilteredLReluProblem describe_filtered_lrelu(const at::Tensor& x, const at::Tensor& y, int64_t channels,
                                             const FilteredLReluOptions& o, Held& held) {
  return {.scalar = scalar_of(kFilteredLReluName, x),
          .x = map_of(x),
          .y = map_of(y),
          .channels = channels,
          .bias = held.dense(o.b),
          .in_scale = nullptr,
          .out_scale = nullptr,
          .in_scale_stride = 0,
          .out_scale_stride = 0,
          .up_filter = held.filter(o.fu, x),
          .down_filter = held.filter(o.fd, x),
          .up = static_cast<int>(o.up),
          .down = static_cast<int>(o.down),
          .left = o.padding[0],
          .top = o.padding[2],
          .flip = o.flip_filter,
          .gain = o.gain,
          .slope = o.slope,
          .clamp = clamp_or_infinity(kFilteredLReluName, o.clamp)};
}

}  // namespace gan::ops::detail
