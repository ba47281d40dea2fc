#include "weights_convert/stylegan2/foreign_tensors.h"

#include <algorithm>

#include "weights_convert/module_reader.h"

namespace gan::convert::stylegan2 {

using checkpoint::Array;
using checkpoint::excerpt;

Array ForeignTensors::take(const std::string& name, size_t axes, const Change& change) {
  const auto entry = left_.extract(name);
  if (entry.empty()) throw fork_or_damage("tensor ", excerpt(name), " is missing");
  const checkpoint::TensorView view = checkpoint_->tensor(*entry.mapped());
  require_axes(name, view.shape(), axes);
  Array tensor = checkpoint::to_array(view);
  if (change) {
    tensor = change(tensor);
    view.release_storage();
  }
  return tensor;
}

Array ForeignTensors::take_squeezed(const std::string& name, size_t unit_axes, size_t axes) {
  Array tensor = take(name, unit_axes + axes);
  const auto kept = tensor.shape.begin() + static_cast<ptrdiff_t>(unit_axes);
  if (std::any_of(tensor.shape.begin(), kept, [](int64_t length) { return length != 1; })) {
    throw fork_or_damage("tensor ", excerpt(name), " has shape ", checkpoint::list_text(tensor.shape),
                         ", but should start with ", checkpoint::list_text(std::vector<int64_t>(unit_axes, 1)));
  }
  tensor.shape.erase(tensor.shape.begin(), kept);
  return tensor;
}

void ForeignTensors::require_none_left() const {
  if (left_.empty()) return;
  throw fork_or_damage("tensor ", excerpt(left_.begin()->first), " is no part of this StyleGAN2 generator");
}

}  // namespace gan::convert::stylegan2
