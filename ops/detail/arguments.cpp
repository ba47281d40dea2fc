#include "ops/detail/arguments.h"

#include <ATen/ops/empty.h>

#include <limits>

#include "ops/upfirdn2d.h"

namespace gan::ops::detail {
namespace {

// Kernels count within a tile in 32 bits.
constexpr int64_t kLargestFactor = 1 << 14;
constexpr int64_t kMostTaps = 1 << 14;
constexpr int64_t kLargestPadding = int64_t{1} << 40;

}  // namespace

Scalar scalar_of(const char* op, const at::Tensor& x) {
  switch (x.scalar_type()) {
    case at::kHalf:
      return Scalar::kHalf;
    case at::kBFloat16:
      return Scalar::kBFloat16;
    case at::kFloat:
      return Scalar::kFloat;
    case at::kDouble:
      return Scalar::kDouble;
    default:
      TORCH_CHECK(false, op, ": x must be float16, bfloat16, float32 or float64, but is ", x.scalar_type());
  }
}

void check_map(const char* op, const at::Tensor& x) {
  scalar_of(op, x);
  TORCH_CHECK(x.dim() == 4, op, ": x must be [N,C,H,W], but has shape ", x.sizes());
}

void check_companion(const char* op, const char* name, const at::Tensor& tensor, const at::Tensor& x,
                     at::IntArrayRef shape, at::ScalarType type) {
  TORCH_CHECK(tensor.sizes() == shape, op, ": ", name, " must have shape ", shape, ", but has ", tensor.sizes());
  TORCH_CHECK(tensor.scalar_type() == type, op, ": ", name, " must be ", type, ", but is ", tensor.scalar_type());
  TORCH_CHECK(tensor.device() == x.device(), op, ": ", name, " must be on ", x.device(), ", but is on ",
              tensor.device());
}

double clamp_or_infinity(const char* op, std::optional<double> clamp) {
  const double bound = clamp.value_or(std::numeric_limits<double>::infinity());
  TORCH_CHECK(bound >= 0, op, ": clamp must be at least 0, but is ", bound);
  return bound;
}

FilterSize check_filter(const char* op, const char* name, const OptionalTensor& filter, const at::Tensor& x) {
  if (!given(filter)) return {1, 1};
  TORCH_CHECK((filter->dim() == 1 || filter->dim() == 2) && filter->numel() > 0 && filter->size(0) <= kMostTaps &&
                  filter->size(-1) <= kMostTaps,
              op, ": ", name, " must be [taps] or [height, width], from 1 to ", kMostTaps, " a side, but has shape ",
              filter->sizes());
  TORCH_CHECK(filter->scalar_type() == at::kFloat, op, ": ", name, " must be float32, but is ", filter->scalar_type());
  TORCH_CHECK(filter->is_cpu() || filter->device() == x.device(), op, ": ", name, " must be on the CPU or on ",
              x.device(), ", but is on ", filter->device());
  return {filter->size(0), filter->size(-1)};
}

int64_t resampled_size(const char* op, int64_t size, int64_t up, int64_t down, int64_t before, int64_t after,
                       int64_t taps) {
  TORCH_CHECK(up >= 1 && up <= kLargestFactor, op, ": up must be from 1 to ", kLargestFactor, ", but is ", up);
  TORCH_CHECK(down >= 1 && down <= kLargestFactor, op, ": down must be from 1 to ", kLargestFactor, ", but is ", down);
  for (const int64_t padding : {before, after}) {
    TORCH_CHECK(padding > -kLargestPadding && padding < kLargestPadding, op, ": padding ", padding, " is too large");
  }
  const int64_t padded = size * up + before + after;
  TORCH_CHECK(padded >= taps, op, ": ", size, " pixels with up ", up, " and padding (", before, ", ", after,
              ") are fewer than the filter's ", taps, " taps");
  return (padded - taps) / down + 1;
}

at::ScalarType compute_type(const at::Tensor& x) { return x.scalar_type() == at::kDouble ? at::kDouble : at::kFloat; }

at::Tensor along(const at::Tensor& vector, int64_t dim, int64_t rank) {
  std::vector<int64_t> shape(rank, 1);
  shape[at::maybe_wrap_dim(dim, rank)] = vector.size(0);
  return vector.reshape(shape);
}

at::Tensor empty_map_like(const at::Tensor& x, int64_t channels, int64_t height, int64_t width) {
  return at::empty({x.size(0), channels, height, width}, x.options(), x.suggest_memory_format());
}

at::Tensor empty_channels_last(const at::Tensor& x, int64_t channels, int64_t height, int64_t width) {
  return x.new_empty({x.size(0), height, width, channels}).permute({0, 3, 1, 2});
}

Map map_of(const at::Tensor& x) {
  return {address_of(x), x.size(0),   x.size(1),   x.size(2),  x.size(3),
          x.stride(0),   x.stride(1), x.stride(2), x.stride(3)};
}

const void* Held::dense(const OptionalTensor& tensor) {
  return given(tensor) ? address_of(tensors_.emplace_back(tensor->contiguous())) : nullptr;
}

const void* Held::laid_out_as(const at::Tensor& like, const OptionalTensor& tensor) {
  if (!given(tensor)) return nullptr;
  for (int64_t dim = 0; dim < like.dim(); ++dim) {
    if (like.size(dim) > 1 && tensor->stride(dim) != like.stride(dim)) {
      return address_of(tensors_.emplace_back(like.new_empty_strided(like.sizes(), like.strides()).copy_(*tensor)));
    }
  }
  return address_of(*tensor);
}

Held::Rows Held::rows(const at::Tensor& matrix) {
  const at::Tensor& kept = tensors_.emplace_back(matrix.stride(1) == 1 ? matrix : matrix.contiguous());
  return {static_cast<const float*>(address_of(kept)), kept.stride(0)};
}

Filter Held::filter(const OptionalTensor& filter, const at::Tensor& x) {
  static constexpr float kOne = 1;
  if (!given(filter)) return {&kOne, 1, 1, true, true};
  const at::Tensor taps = place_filter(*filter, x.device());
  return {floats(taps), static_cast<int>(taps.size(0)), static_cast<int>(taps.size(-1)), taps.dim() == 1,
          taps.is_cpu()};
}

}  // namespace gan::ops::detail
