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

int64_t check_scales(const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale,
                     const at::Tensor& out_scale, int64_t out_channels) {
  check_map(kFilteredLReluName, x);
  if (given(mix)) check_companion(kFilteredLReluName, "mix", *mix, x, {mix->size(0), x.size(1), 1, 1}, x.scalar_type());
  const int64_t available = given(mix) ? mix->size(0) : x.size(1);
  TORCH_CHECK(in_scale.dim() == 2 && in_scale.size(1) <= available, kFilteredLReluName,
              ": in_scale must be [N,C] with C at most ", available, ", but has shape ", in_scale.sizes());
  const int64_t channels = in_scale.size(1);
  check_companion(kFilteredLReluName, "in_scale", in_scale, x, {x.size(0), channels}, at::kFloat);
  check_companion(kFilteredLReluName, "out_scale", out_scale, x, {x.size(0), channels}, at::kFloat);
  TORCH_CHECK(out_channels >= channels, kFilteredLReluName, ": out_channels must be at least ", channels, ", but is ",
              out_channels);
  return channels;
}

void add_scales(FilteredLReluProblem& problem, const OptionalTensor& mix, const at::Tensor& in_scale,
                const at::Tensor& out_scale, Held& held) {
  const Held::Rows in = held.rows(in_scale);
  const Held::Rows out = held.rows(out_scale);
  problem.in_scale = in.data;
  problem.in_scale_stride = in.stride;
  problem.out_scale = out.data;
  problem.out_scale_stride = out.stride;
  problem.mix = held.dense(mix);
}

}  // namespace gan::ops::detail
