#include "weights/weights.h"

#include <ATen/ops/from_blob.h>

#include "base/error.h"
#include "base/text.h"

namespace gan::weights {

Weights Weights::scope(const std::string& name) const {
  Weights scoped = *this;
  scoped.prefix_ += name + ".";
  return scoped;
}

at::Tensor Weights::get(const std::string& name, at::IntArrayRef shape) const {
  constexpr const char* kCure = "Convert the checkpoint again with `gan-generate convert`.";
  const std::string full_name = prefix_ + name;
  const auto found = model_->tensors.find(full_name);
  if (found == model_->tensors.end()) {
    throw UserError(concat(model_->origin, ": tensor '", full_name, "' is missing. ", kCure));
  }
  const containers::Array& array = found->second;
  if (!shape.equals(array.shape)) {
    throw UserError(concat(model_->origin, ": tensor '", full_name, "' has shape ", at::IntArrayRef(array.shape),
                           ", but the architecture needs ", shape, ". ", kCure));
  }
  const auto release = [owner = array.data](void*) {};
  return at::from_blob(const_cast<float*>(array.data.get()), shape, release, at::TensorOptions(at::kFloat));
}

}  // namespace gan::weights
