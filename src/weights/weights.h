#pragma once

#include <ATen/core/Tensor.h>

#include <string>

#include "weights/model.h"

namespace gan::weights {

/// A module's view of a model's tensors. The model must outlive it.
class Weights {
 public:
  explicit Weights(const Model& model) : model_(&model) {}

  /// The tensors whose names go on from here with `name` and a dot.
  Weights scope(const std::string& name) const;

  /// A float32 CPU tensor that shares the model's memory and keeps it alive. It must not be written to.
  /// Throws a UserError if it is missing or has another shape.
  at::Tensor get(const std::string& name, at::IntArrayRef shape) const;

 private:
  const Model* model_;
  std::string prefix_;
};

}  // namespace gan::weights
