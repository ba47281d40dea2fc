// The picture kernels, on raw pointers. Each enqueues its work on `stream`, on the current device.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace gan::imaging::cuda {

enum class Sample { kByte, kUInt16, kFloat };

/// A source picture, with strides in samples. Results are dense, and have their source's channels and type.
struct View {
  Sample sample;
  const void* data;
  int64_t height, width, channels;
  int64_t row_stride, column_stride, channel_stride;
};

struct Result {
  void* data;
  int64_t height, width;
};

constexpr int kMostChannels = 4;

struct WarpProblem {
  View source;
  Result result;
  int64_t left, top;
  double cosine, sine, shift_x, shift_y;  ///< the inverse transform, from the result to the source
  float border[kMostChannels];
};

struct ResizeBytesProblem {
  View source;
  Result result;
  double step_x, step_y;
};

/// A blur along one axis of a float picture, with the edges mirrored.
struct BlurProblem {
  View source;
  Result result;
  const float* weights;
  int radius;
  bool down;
};

/// Resizes bytes by Lanczos-3 with antialiasing along the one axis on which the sizes differ.
struct ResizeAxisProblem {
  View source;
  Result result;
};

/// RGB bytes to the planes of an imaging::YuvFormat.
struct YuvProblem {
  View source;
  Result result;          ///< the start of the planes, and the size of the chroma
  int64_t height, width;  ///< of the luma
  int rows;               ///< of luma for each of chroma
  int depth;
  float red, blue;
};

cudaError_t warp(const WarpProblem& problem, cudaStream_t stream);
cudaError_t resize_bytes(const ResizeBytesProblem& problem, cudaStream_t stream);
cudaError_t blur(const BlurProblem& problem, cudaStream_t stream);
cudaError_t resize_axis(const ResizeAxisProblem& problem, cudaStream_t stream);
cudaError_t to_yuv(const YuvProblem& problem, cudaStream_t stream);

}  // namespace gan::imaging::cuda
