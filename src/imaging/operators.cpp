#include "imaging/operators.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

namespace gan::imaging::operators {
namespace {

using Numbers = at::ArrayRef<double>;

// A schema holds no structs, so these gather them again from lists of numbers.

template <auto kRoute>
at::Tensor warp_by(const at::Tensor& source, Numbers back, at::IntArrayRef region, Numbers border) {
  return kRoute(source, {{back[0], back[1]}, {back[2], back[3]}}, {region[0], region[1], {region[2], region[3]}},
                std::vector<float>(border.begin(), border.end()));
}

template <auto kRoute>
at::Tensor resize_bytes_by(const at::Tensor& picture, at::IntArrayRef size, Numbers step) {
  return kRoute(picture, {size[0], size[1]}, {step[0], step[1]});
}

template <auto kRoute>
at::Tensor resize_axis_by(const at::Tensor& picture, at::IntArrayRef size) {
  return kRoute(picture, {size[0], size[1]});
}

template <auto kRoute>
at::Tensor to_yuv_by(const at::Tensor& picture, at::IntArrayRef format) {
  return kRoute(picture, {{format[0], format[1]}, format[2] != 0, static_cast<int>(format[3]), format[4] != 0});
}

template <typename Signature>
auto find_operator(const char* name) {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, "").typed<Signature>();
}

}  // namespace

TORCH_LIBRARY(gan_imaging, m) {
  m.def("warp(Tensor source, float[] back, int[] region, float[] border) -> Tensor", warp_by<decompositions::warp>);
  m.def("resize_bytes(Tensor picture, int[] size, float[] step) -> Tensor",
        resize_bytes_by<decompositions::resize_bytes>);
  m.def("blur(Tensor mask, float[] weights) -> Tensor", decompositions::blur);
  m.def("resize_axis(Tensor picture, int[] size) -> Tensor", resize_axis_by<decompositions::resize_axis>);
  m.def("to_yuv(Tensor picture, int[] format) -> Tensor", to_yuv_by<decompositions::to_yuv>);
#ifdef GAN_WITH_CUDA
  m.impl("warp", c10::DispatchKey::CUDA, warp_by<on_cuda::warp>);
  m.impl("resize_bytes", c10::DispatchKey::CUDA, resize_bytes_by<on_cuda::resize_bytes>);
  m.impl("blur", c10::DispatchKey::CUDA, on_cuda::blur);
  m.impl("resize_axis", c10::DispatchKey::CUDA, resize_axis_by<on_cuda::resize_axis>);
  m.impl("to_yuv", c10::DispatchKey::CUDA, to_yuv_by<on_cuda::to_yuv>);
#endif
}

at::Tensor warp(const at::Tensor& source, const Similarity& back, const Region& region, at::ArrayRef<float> border) {
  static const auto op = find_operator<decltype(warp_by<decompositions::warp>)>("gan_imaging::warp");
  return op.call(source, {back.factor.real(), back.factor.imag(), back.shift.real(), back.shift.imag()},
                 {region.left, region.top, region.size.width, region.size.height},
                 std::vector<double>(border.begin(), border.end()));
}

at::Tensor resize_bytes(const at::Tensor& picture, Size size, Point step) {
  static const auto op =
      find_operator<decltype(resize_bytes_by<decompositions::resize_bytes>)>("gan_imaging::resize_bytes");
  return op.call(picture, {size.width, size.height}, {step.real(), step.imag()});
}

at::Tensor blur(const at::Tensor& mask, at::ArrayRef<double> weights) {
  static const auto op = find_operator<decltype(blur)>("gan_imaging::blur");
  return op.call(mask, weights);
}

at::Tensor resize_axis(const at::Tensor& picture, Size size) {
  static const auto op =
      find_operator<decltype(resize_axis_by<decompositions::resize_axis>)>("gan_imaging::resize_axis");
  return op.call(picture, {size.width, size.height});
}

at::Tensor to_yuv(const at::Tensor& picture, const YuvFormat& format) {
  static const auto op = find_operator<decltype(to_yuv_by<decompositions::to_yuv>)>("gan_imaging::to_yuv");
  return op.call(
      picture, {format.size.width, format.size.height, format.half_height ? 1 : 0, format.depth, format.bt601 ? 1 : 0});
}

}  // namespace gan::imaging::operators
