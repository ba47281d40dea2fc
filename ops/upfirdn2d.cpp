#include "ops/upfirdn2d.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/ones.h>

#include <algorithm>

#include "ops/autograd/autograd.h"
#include "ops/detail/calls.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kUpfirdn2dName = "upfirdn2d";

void check_lengths(at::IntArrayRef up, at::IntArrayRef down, at::IntArrayRef padding) {
  TORCH_CHECK(up.size() == 2 && down.size() == 2, kUpfirdn2dName, ": up and down must be [x, y], but are ", up, " and ",
              down);
  TORCH_CHECK(padding.size() == 4, kUpfirdn2dName, ": padding must be [left, right, top, bottom], but is ", padding);
}

/// Checks the arguments and gives the result's height and width.
std::array<int64_t, 2> check_upfirdn2d_arguments(const at::Tensor& x, const OptionalTensor& f, at::IntArrayRef up,
                                                 at::IntArrayRef down, at::IntArrayRef padding) {
  check_map(kUpfirdn2dName, x);
  const FilterSize taps = check_filter(kUpfirdn2dName, "f", f, x);
  check_lengths(up, down, padding);
  return {resampled_size(kUpfirdn2dName, x.size(2), up[1], down[1], padding[2], padding[3], taps.height),
          resampled_size(kUpfirdn2dName, x.size(3), up[0], down[0], padding[0], padding[1], taps.width)};
}

at::Tensor insert_zeros(const at::Tensor& x, int64_t up_x, int64_t up_y) {
  return at::constant_pad_nd(x.unsqueeze(3).unsqueeze(5), {0, up_x - 1, 0, 0, 0, up_y - 1}).flatten(4).flatten(2, 3);
}

/// Pads first and crops after, since one side may crop into the other side's padding.
at::Tensor pad_or_crop(const at::Tensor& x, at::IntArrayRef padding) {
  std::array<int64_t, 4> pad{};
  std::array<int64_t, 4> crop{};
  for (size_t i = 0; i < pad.size(); ++i) {
    pad[i] = std::max<int64_t>(padding[i], 0);
    crop[i] = std::min<int64_t>(padding[i], 0);
  }
  return at::constant_pad_nd(at::constant_pad_nd(x, pad), crop);
}

at::Tensor correlate(const at::Tensor& x, const at::Tensor& taps, int64_t down_x, int64_t down_y) {
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
  const int64_t channels = x.size(1);
  return at::conv2d(x, taps.repeat({channels, 1, 1, 1}), {}, {down_y, down_x}, at::IntArrayRef{0}, 1, channels);
}

at::Tensor upfirdn2d_decomposition(const at::Tensor& x, const OptionalTensor& f, at::IntArrayRef up,
                                   at::IntArrayRef down, at::IntArrayRef padding, bool flip_filter, double gain) {
  const auto [height, width] = check_upfirdn2d_arguments(x, f, up, down, padding);
  if (x.numel() == 0) return empty_map_like(x, x.size(1), height, width).zero_();

  at::Tensor u = pad_or_crop(insert_zeros(x.to(compute_type(x)), up[0], up[1]), padding);
  at::Tensor taps = given(f) ? f->detach() : at::ones({1, 1});
  taps = (flip_filter ? taps : taps.flatten().flip(0).view(taps.sizes())).to(u.options());
  u = taps.dim() == 2 ? correlate(u, taps, down[0], down[1])
                      : correlate(correlate(u, taps.unsqueeze(0), down[0], 1), taps.unsqueeze(1), 1, down[1]);
  return u.mul(gain).to(x.scalar_type()).contiguous(x.suggest_memory_format());
}

const Operator kUpfirdn2d(kUpfirdn2dName,
                          "(Tensor x, Tensor? f, int[2] up=1, int[2] down=1, int[4] padding=0, bool flip_filter=False, "
                          "float gain=1) -> Tensor",
                          upfirdn2d_decomposition, upfirdn2d_with_gradients);

Call<Upfirdn2dProblem> prepare_upfirdn2d(const at::Tensor& x, const OptionalTensor& f, at::IntArrayRef up,
                                         at::IntArrayRef down, at::IntArrayRef padding, bool flip_filter, double gain) {
  const auto [height, width] = check_upfirdn2d_arguments(x, f, up, down, padding);
  Call<Upfirdn2dProblem> call;
  call.result = empty_map_like(x, x.size(1), height, width);
  call.problem = {.scalar = scalar_of(kUpfirdn2dName, x),
                  .x = map_of(x),
                  .y = map_of(call.result),
                  .filter = call.held.filter(f, x),
                  .up_x = static_cast<int>(up[0]),
                  .up_y = static_cast<int>(up[1]),
                  .down_x = static_cast<int>(down[0]),
                  .down_y = static_cast<int>(down[1]),
                  .left = padding[0],
                  .top = padding[2],
                  .flip = flip_filter,
                  .gain = gain};
  return call;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  register_kernels<prepare_upfirdn2d, cpu::upfirdn2d, GAN_CUDA_KERNEL(upfirdn2d)>(m, kUpfirdn2dName);
}

Upfirdn2dOptions upfirdn2d_options(at::IntArrayRef up, at::IntArrayRef down, at::IntArrayRef padding, bool flip_filter,
                                   double gain) {
  check_lengths(up, down, padding);
  return {{up[0], up[1]}, {down[0], down[1]}, {padding[0], padding[1], padding[2], padding[3]}, flip_filter, gain};
}

}  // namespace detail

at::Tensor upfirdn2d(const at::Tensor& x, const std::optional<at::Tensor>& f, const Upfirdn2dOptions& options) {
  return detail::kUpfirdn2d(x, f, options.up, options.down, options.padding, options.flip_filter, options.gain);
}

at::Tensor place_filter(const at::Tensor& f, at::Device device) {
  return f.numel() > detail::kMostHostTaps ? f.to(device) : f;
}

}  // namespace gan::ops
