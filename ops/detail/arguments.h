// Checks and conversions that the operators share. `op` and `name` say whose argument it is, for the message.
#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <vector>

#include "ops/detail/problems.h"

namespace gan::ops::detail {

using OptionalTensor = std::optional<at::Tensor>;

inline bool given(const OptionalTensor& tensor) { return tensor.has_value() && tensor->defined(); }

inline OptionalTensor if_defined(const at::Tensor& tensor) {
  return tensor.defined() ? std::optional(tensor) : std::nullopt;
}

/// x's type as a Scalar. Checks that it is one of the four floating types.
Scalar scalar_of(const char* op, const at::Tensor& x);

/// Checks that x is [N,C,H,W] in one of the four floating types.
void check_map(const char* op, const at::Tensor& x);

/// Checks the shape and the type of a tensor that must be on x's device.
void check_companion(const char* op, const char* name, const at::Tensor& tensor, const at::Tensor& x,
                     at::IntArrayRef shape, at::ScalarType type);

/// Checks that a clamp is not negative, and gives it, or infinity if there is none.
double clamp_or_infinity(const char* op, std::optional<double> clamp);

struct FilterSize {
  int64_t height, width;
};

/// Checks that a filter is absent, or float32 [taps] or [height, width] on the CPU or on x's device.
FilterSize check_filter(const char* op, const char* name, const OptionalTensor& filter, const at::Tensor& x);

/// Checks the factors and the padding along one axis of upfirdn2d, and gives the size of the result.
int64_t resampled_size(const char* op, int64_t size, int64_t up, int64_t down, int64_t before, int64_t after,
                       int64_t taps);

/// The type that a decomposition computes in: float32, or float64 for float64.
at::ScalarType compute_type(const at::Tensor& x);

/// A vector, viewed so that it lies along `dim` of a tensor of that rank.
at::Tensor along(const at::Tensor& vector, int64_t dim, int64_t rank);

/// A new [x.size(0), channels, height, width] tensor: channels-last if x is, and otherwise contiguous.
at::Tensor empty_map_like(const at::Tensor& x, int64_t channels, int64_t height, int64_t width);

/// A new channels-last [x.size(0), channels, height, width] tensor, whatever x's layout is.
at::Tensor empty_channels_last(const at::Tensor& x, int64_t channels, int64_t height, int64_t width);

/// The address of x's first element. It is null on the meta device, whose tensors have no memory.
inline void* address_of(const at::Tensor& x) { return x.is_meta() ? nullptr : const_cast<void*>(x.const_data_ptr()); }

Map map_of(const at::Tensor& x);

/// Keeps the copies that a kernel's pointers point into.
class Held {
 public:
  /// A tensor's elements, made contiguous; null if it is absent.
  const void* dense(const OptionalTensor& tensor);
  /// The elements of a tensor of `like`'s shape, in the order of `like`, which is dense; null if it is absent.
  const void* laid_out_as(const at::Tensor& like, const OptionalTensor& tensor);
  const float* floats(const at::Tensor& tensor) { return static_cast<const float*>(dense(tensor)); }

  struct Rows {
    const float* data;
    int64_t stride;
  };
  /// The rows of a float32 matrix, copied only if their elements are apart.
  Rows rows(const at::Tensor& matrix);

  /// Describes a filter. One on the CPU stays there if it fits in a launch's arguments, and otherwise goes to x's
  /// device.
  Filter filter(const OptionalTensor& filter, const at::Tensor& x);

 private:
  std::vector<at::Tensor> tensors_;
};

}  // namespace gan::ops::detail
