#pragma once

#include <ATen/core/Tensor.h>

#include <string>

#include "weights/model.h"

namespace gan::weights {

/// A module's view of a model's tensors. The model must outlive it.
class Weights {
 public:
  template <typename Architecture>
  explicit Weights(const ModelOf<Architecture>& model) : tensors_(&model.tensors), origin_(&model.origin) {}

  /// The view of a submodule: the tensors whose names continue with `name` and a dot.
  Weights scope(const std::string& name) const;

  /// A float32 CPU tensor that shares the model's memory and keeps it alive. It must not be written to.
  /// Throws a UserError if it is missing or has another shape.
  at::Tensor get(const std::string& name, at::IntArrayRef shape) const;
  /// Gets a tensor without checking its shape, for a network whose shapes are fixed and were checked when it was
  /// opened.
  at::Tensor get(const std::string& name) const;

  bool has(const std::string& name) const { return tensors_->contains(prefix_ + name); }

  /// The scope's own dotted name.
  std::string name() const { return prefix_.substr(0, prefix_.size() - 1); }

 private:
  const checkpoint::Arrays* tensors_;
  const std::string* origin_;
  std::string prefix_;
};

}  // namespace gan::weights
