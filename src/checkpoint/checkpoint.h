#pragma once

#include "base/files.h"
#include "checkpoint/identify.h"
#include "checkpoint/limits.h"
#include "checkpoint/safetensors.h"
#include "checkpoint/tensor_decoder.h"
#include "checkpoint/torch_file.h"
#include "checkpoint/value.h"

namespace gan::checkpoint {

/// A file in any of the containers, as one graph of values. A safetensors file is a dict of tensors.
/// Opening reads the structure alone. Failures, then and later, are ContentErrors.
class Checkpoint {
 public:
  explicit Checkpoint(const Bytes& bytes);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  Container container() const { return container_; }
  const Value& root() const { return *file_.root; }
  /// Empty for the other containers.
  const Safetensors& safetensors() const { return safetensors_; }

  /// For a value of this checkpoint that `is_tensor`. The view may outlive the checkpoint.
  TensorView tensor(const Value& value) { return decoder_.decode(value); }
  /// Also pays for tensors that are made up where the file has none.
  Budget& budget() { return budget_; }

 private:
  TorchFile read(const Bytes& bytes);

  Container container_;
  Budget budget_;
  ValueArena arena_;
  Safetensors safetensors_;
  TorchFile file_;
  TensorDecoder decoder_;
};

}  // namespace gan::checkpoint
