#include "imaging/fused.h"

#include <ATen/ops/tensor.h>

#include <algorithm>

#include "imaging/cuda/kernels.h"
#include "ops/cuda/launch.h"

namespace gan::imaging::fused {
namespace {

using ops::detail::kLaunch;

bool suits_kernels(const at::Tensor& picture, Size result) {
  return picture.is_cuda() && picture.size(2) <= cuda::kMostChannels && result.area() > 0 && result.area() <= INT32_MAX;
}

cuda::View view_of(const at::Tensor& x) {
  using enum cuda::Sample;
  const at::ScalarType type = x.scalar_type();
  TORCH_CHECK(type == at::kByte || type == at::kUInt16 || type == at::kFloat, "a picture cannot be ", type);
  const cuda::Sample sample = type == at::kByte ? kByte : type == at::kUInt16 ? kUInt16 : kFloat;
  return {sample, x.const_data_ptr(), x.size(0), x.size(1), x.size(2), x.stride(0), x.stride(1), x.stride(2)};
}

at::Tensor new_picture(const at::Tensor& like, Size size) {
  return like.new_empty({size.height, size.width, like.size(2)});
}

cuda::Result result_of(const at::Tensor& y) { return {y.data_ptr(), y.size(0), y.size(1)}; }

}  // namespace

std::optional<at::Tensor> warp(const at::Tensor& source, const Similarity& back, const Region& region,
                               at::ArrayRef<float> border) {
  if (!suits_kernels(source, region.size)) return std::nullopt;
  TORCH_CHECK(border.empty() || std::ssize(border) == source.size(2), "a border needs a value for each channel");
  at::Tensor result = new_picture(source, region.size);
  cuda::WarpProblem problem{view_of(source),    result_of(result), region.left,       region.top, back.factor.real(),
                            back.factor.imag(), back.shift.real(), back.shift.imag(), {}};
  std::ranges::copy(border, problem.border);
  kLaunch<cuda::warp>(problem, source.device());
  return result;
}

std::optional<at::Tensor> resize_bytes(const at::Tensor& picture, Size size, Point step) {
  if (!suits_kernels(picture, size)) return std::nullopt;
  at::Tensor result = new_picture(picture, size);
  kLaunch<cuda::resize_bytes>(cuda::ResizeBytesProblem{view_of(picture), result_of(result), step.real(), step.imag()},
                              picture.device());
  return result;
}

std::optional<at::Tensor> blur(const at::Tensor& mask, const std::vector<double>& weights) {
  if (!suits_kernels(mask, size_of(mask)) || mask.scalar_type() != at::kFloat) return std::nullopt;
  const at::Tensor given = at::tensor(weights);
  const at::Tensor taps = given.div(given.sum()).to(mask.options());
  const auto along = [&](const at::Tensor& from, bool down) {
    at::Tensor to = new_picture(from, size_of(from));
    kLaunch<cuda::blur>(cuda::BlurProblem{view_of(from), result_of(to), taps.const_data_ptr<float>(),
                                          static_cast<int>(weights.size() / 2), down},
                        mask.device());
    return to;
  };
  return along(along(mask, true), false);
}

}  // namespace gan::imaging::fused
