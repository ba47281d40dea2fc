#include "imaging/fused.h"

namespace gan::imaging::fused {

std::optional<at::Tensor> warp(const at::Tensor&, const Similarity&, const Region&, at::ArrayRef<float>) { return {}; }
std::optional<at::Tensor> resize_bytes(const at::Tensor&, Size, Point) { return {}; }
std::optional<at::Tensor> blur(const at::Tensor&, const std::vector<double>&) { return {}; }

}  // namespace gan::imaging::fused
