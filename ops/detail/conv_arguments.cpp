#include "ops/detail/conv_arguments.h"

namespace gan::ops::detail {

void check_convolution(const char* op, const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  check_map(op, x);
  TORCH_CHECK(weight.dim() == 4, op, ": weight must be [O,C,K,K], but has shape ", weight.sizes());
  const int64_t kernel = weight.size(2);
  check_companion(op, "weight", weight, x, {weight.size(0), x.size(1), kernel, kernel}, x.scalar_type());
  TORCH_CHECK(padding >= 0 && std::min(x.size(2), x.size(3)) + 2 * padding >= kernel, op, ": padding ", padding,
              " does not suit x of shape ", x.sizes(), " and a kernel of ", kernel);
}

void check_transposed_convolution(const char* op, const at::Tensor& x, const at::Tensor& weight) {
  check_map(op, x);
  TORCH_CHECK(weight.dim() == 4, op, ": weight must be [C,O,K,K], but has shape ", weight.sizes());
  check_companion(op, "weight", weight, x, {x.size(1), weight.size(1), weight.size(2), weight.size(2)},
                  x.scalar_type());
}

bool is_channels_last(const at::Tensor& x) { return x.numel() > 0 && x.is_contiguous(at::MemoryFormat::ChannelsLast); }

}  // namespace gan::ops::detail
