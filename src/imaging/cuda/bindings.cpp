#include <ATen/ops/tensor.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

#include <algorithm>

#include "imaging/cuda/kernels.h"
#include "imaging/operators.h"

namespace gan::imaging::on_cuda {
namespace {

template <auto kKernel>
void launch(const auto& problem, at::Device device) {
  const c10::cuda::CUDAGuard guard(device);
  C10_CUDA_CHECK(kKernel(problem, c10::cuda::getCurrentCUDAStream()));
}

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

at::Tensor warp(const at::Tensor& source, const Similarity& back, const Region& region, at::ArrayRef<float> border) {
  if (!suits_kernels(source, region.size)) return decompositions::warp(source, back, region, border);
  TORCH_CHECK(border.empty() || std::ssize(border) == source.size(2), "a border needs a value for each channel");
  at::Tensor result = new_picture(source, region.size);
  cuda::WarpProblem problem{view_of(source),    result_of(result), region.left,       region.top, back.factor.real(),
                            back.factor.imag(), back.shift.real(), back.shift.imag(), {}};
  std::ranges::copy(border, problem.border);
  launch<cuda::warp>(problem, source.device());
  return result;
}

at::Tensor resize_bytes(const at::Tensor& picture, Size size, Point step) {
  if (!suits_kernels(picture, size)) return decompositions::resize_bytes(picture, size, step);
  at::Tensor result = new_picture(picture, size);
  launch<cuda::resize_bytes>(cuda::ResizeBytesProblem{view_of(picture), result_of(result), step.real(), step.imag()},
                             picture.device());
  return result;
}

at::Tensor blur(const at::Tensor& mask, at::ArrayRef<double> weights) {
  if (!suits_kernels(mask, size_of(mask)) || mask.scalar_type() != at::kFloat)
    return decompositions::blur(mask, weights);
  const at::Tensor given = at::tensor(weights);
  const at::Tensor taps = given.div(given.sum()).to(mask.options());
  const auto along = [&](const at::Tensor& from, bool down) {
    at::Tensor to = new_picture(from, size_of(from));
    launch<cuda::blur>(cuda::BlurProblem{view_of(from), result_of(to), taps.const_data_ptr<float>(),
                                         static_cast<int>(weights.size() / 2), down},
                       mask.device());
    return to;
  };
  return along(along(mask, true), false);
}

at::Tensor resize_axis(const at::Tensor& picture, Size size) {
  if (!suits_kernels(picture, size) || picture.scalar_type() != at::kByte)
    return decompositions::resize_axis(picture, size);
  at::Tensor result = new_picture(picture, size);
  launch<cuda::resize_axis>(cuda::ResizeAxisProblem{view_of(picture), result_of(result)}, picture.device());
  return result;
}

at::Tensor to_yuv(const at::Tensor& picture, const YuvFormat& format) {
  if (!suits_kernels(picture, format.size)) return decompositions::to_yuv(picture, format);
  at::Tensor planes = picture.new_empty({format.samples()}, format.type());
  const cuda::Result chroma{planes.data_ptr(), format.chroma().height, format.chroma().width};
  launch<cuda::to_yuv>(cuda::YuvProblem{view_of(picture), chroma, format.size.height, format.size.width,
                                        format.half_height ? 2 : 1, format.depth, format.red(), format.blue()},
                       picture.device());
  return planes;
}

}  // namespace gan::imaging::on_cuda
