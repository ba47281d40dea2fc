#include "weights/weights.h"

#include <ATen/ops/from_blob.h>

#include "base/error.h"
#include "base/text.h"

namespace gan::weights {
namespace {

constexpr const char* kCure = "Convert the checkpoint again with `gan-generate convert`.";

}  // namespace

Weights Weights::scope(const std::string& name) const {
  Weights scoped = *this;
  scoped.prefix_ += name + ".";
  return scoped;
}

at::Tensor Weights::get(const std::string& name) const {
  const auto found = tensors_->find(prefix_ + name);
  if (found == tensors_->end()) {
    throw UserError(concat(*origin_, ": tensor '", prefix_, name, "' is missing. ", kCure));
  }
  const checkpoint::Array& array = found->second;
  const auto release = [owner = array.data](void*) {};
  return at::from_blob(const_cast<float*>(array.data.get()), array.shape, release, at::TensorOptions(at::kFloat));
}

at::Tensor Weights::get(const std::string& name, at::IntArrayRef shape) const {
  at::Tensor tensor = get(name);
  if (tensor.sizes() != shape) {
    throw UserError(concat(*origin_, ": tensor '", prefix_, name, "' has shape ", tensor.sizes(),
                           ", but the architecture needs ", shape, ". ", kCure));
  }
  return tensor;
}

}  // namespace gan::weights
