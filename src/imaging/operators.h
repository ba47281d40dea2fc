// The steps that have CUDA kernels, as operators: the dispatcher picks the route by the picture's device.
#pragma once

#include "imaging/pixels.h"
#include "imaging/yuv.h"

namespace gan::imaging {

namespace operators {

/// `back` maps a pixel of the result to the source.
at::Tensor warp(const at::Tensor& source, const Similarity& back, const Region& region, at::ArrayRef<float> border);
/// `step` is the distance between samples, in x and in y.
at::Tensor resize_bytes(const at::Tensor& picture, Size size, Point step);
/// The weights are scaled to a sum of 1.
at::Tensor blur(const at::Tensor& mask, at::ArrayRef<double> weights);
/// One pass of resize_antialiased: `size` differs from the picture's along one axis.
at::Tensor resize_axis(const at::Tensor& picture, Size size);
at::Tensor to_yuv(const at::Tensor& picture, const YuvFormat& format);

}  // namespace operators

/// The same steps by libtorch's stock operators, for any device.
namespace decompositions {

at::Tensor warp(const at::Tensor& source, const Similarity& back, const Region& region, at::ArrayRef<float> border);
at::Tensor resize_bytes(const at::Tensor& picture, Size size, Point step);
at::Tensor blur(const at::Tensor& mask, at::ArrayRef<double> weights);
at::Tensor resize_axis(const at::Tensor& picture, Size size);
at::Tensor to_yuv(const at::Tensor& picture, const YuvFormat& format);

}  // namespace decompositions

/// The same steps by our CUDA kernels, which leave to the decompositions a picture that they do not take.
namespace on_cuda {

at::Tensor warp(const at::Tensor& source, const Similarity& back, const Region& region, at::ArrayRef<float> border);
at::Tensor resize_bytes(const at::Tensor& picture, Size size, Point step);
at::Tensor blur(const at::Tensor& mask, at::ArrayRef<double> weights);
at::Tensor resize_axis(const at::Tensor& picture, Size size);
at::Tensor to_yuv(const at::Tensor& picture, const YuvFormat& format);

}  // namespace on_cuda

}  // namespace gan::imaging
